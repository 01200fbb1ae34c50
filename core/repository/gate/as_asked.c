// As asked: each new RPM has the files, modes, owners and relations that were described, and no
// current RPM is missing.
#include "repository/gate/rules.h"

#include <sys/stat.h>

static const char way_out[] =
    "run `hpcbuild repair`, then this command again; if the fault stays, "
    "a macro of the build root's rpm causes it, so use a pinned --sandbox";

static bool has_relation(Pool *pool, strings relations, const char *wanted)
{
    if (strings_have(relations, wanted))
        return true;
    // libsolv spells some relations otherwise than rpm does.
    FOR_EACH (relation, relations)
        if (relation_parse(pool, *relation) == relation_parse(pool, wanted))
            return true;
    return false;
}

static void compare_relations(struct gate *gate, const char *name, const char *kind, strings asked,
                              strings found)
{
    Pool *pool = gate->rpm_pool.pool;
    FOR_EACH (relation, asked)
        if (!has_relation(pool, found, *relation))
            refusal_add(&gate->refusal, way_out, "As asked: %s lacks %s: %s", name, kind,
                        *relation);
    FOR_EACH (relation, found)
        if (!has_relation(pool, asked, *relation))
            refusal_add(&gate->refusal, way_out, "As asked: %s has %s: %s, which was not asked for",
                        name, kind, *relation);
}

static void compare_files(struct gate *gate, const struct listed_package *asked,
                          const struct listed_package *found)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct map unseen = {0};
    FOR_EACH (file, asked->files)
        map_put(arena, &unseen, file->path, file);
    FOR_EACH (file, found->files) {
        const struct listed_file *wanted = map_get(&unseen, file->path);
        map_put(arena, &unseen, file->path, NULL);
        if (!wanted)
            refusal_add(&gate->refusal, way_out, "As asked: %s has %s, which was not asked for",
                        found->name, file->path);
        else if (wanted->mode != file->mode || wanted->ghost != file->ghost)
            refusal_add(&gate->refusal, way_out, "As asked: %s has %s with the mode %o, not %o",
                        found->name, file->path, file->mode, wanted->mode);
        else if (file->attributes && !text_equal(file->attributes, wanted->attributes))
            refusal_add(&gate->refusal, way_out, "As asked: %s has %s as %s, not as %s",
                        found->name, file->path, file->attributes, wanted->attributes);
    }
    FOR_EACH (file, asked->files)
        if (map_get(&unseen, file->path))
            refusal_add(&gate->refusal, way_out, "As asked: %s lacks %s", found->name, file->path);
}

static void compare_rpm(struct gate *gate, const struct listed_package *asked,
                        const struct listed_package *found)
{
    compare_files(gate, asked, found);
    compare_relations(gate, found->name, "Provides", asked->provides, found->provides);
    compare_relations(gate, found->name, "Requires", asked->requires, found->requires);
    compare_relations(gate, found->name, "Recommends", asked->recommends, found->recommends);
    compare_relations(gate, found->name, "Suggests", asked->suggests, found->suggests);
    compare_relations(gate, found->name, "Conflicts", asked->conflicts, found->conflicts);
    compare_relations(gate, found->name, "Obsoletes", asked->obsoletes, found->obsoletes);
}

static void compare_release(struct gate *gate, const struct release_details *details)
{
    strings made = {0}, asked_for = {0};
    FOR_EACH (asked, details->described) {
        PUSH(gate->arena, asked_for, asked->name);
        FOR_EACH (rpm, details->rpms)
            if (text_equal(rpm->header.name, asked->name)) {
                PUSH(gate->arena, made, asked->name);
                compare_rpm(gate, asked, &rpm->header);
            }
        if (!strings_have(made, asked->name))
            refusal_add(&gate->refusal, way_out, "As asked: rpmbuild did not make %s", asked->name);
    }
    FOR_EACH (rpm, details->rpms)
        if (!strings_have(asked_for, rpm->header.name))
            refusal_add(&gate->refusal, way_out,
                        "As asked: rpmbuild made %s, which was not asked for", rpm->header.name);
}

void rule_as_asked(struct gate *gate)
{
    FOR_EACH (entry, gate->request->after->packages) {
        if (!entry->current)
            continue;
        if (entry->details->described.count)
            compare_release(gate, entry->details);
        FOR_EACH (rpm, entry->rpms)
            if (!strings_have(entry->files, rpm->file))
                refusal_add_mismatch(&gate->refusal, entry, "restore the file from a copy",
                                     "As asked: %s is lost or damaged", rpm->file);
    }
}
