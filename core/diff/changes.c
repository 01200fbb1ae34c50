#include "diff/changes.h"

#include "util/map.h"

#include <string.h>
#include <sys/stat.h>

const char *change_kind_name(enum change_kind kind)
{
    static const char *const names[] = {"added", "removed", "rebuilt", "repackaged"};
    return names[kind];
}

static int by_name(const void *left, const void *right)
{
    const struct package_change *one = left, *other = right;
    return strcmp(one->name, other->name);
}

static struct map entries_by_name(struct arena *arena, entry_list entries)
{
    struct map map = {0};
    FOR_EACH (entry, entries)
        map_put(arena, &map, (*entry)->name, *entry);
    return map;
}

package_changes changes_between(struct arena *arena, entry_list before, entry_list after)
{
    struct map old = entries_by_name(arena, before), new = entries_by_name(arena, after);
    package_changes changes = {0};
    FOR_EACH (entry, before)
        if (!map_get(&new, (*entry)->name))
            PUSH(arena, changes, {.name = (*entry)->name, .kind = CHANGE_REMOVED, .from = *entry});
    FOR_EACH (entry, after) {
        struct package_change change = {.name = (*entry)->name,
                                        .kind = CHANGE_ADDED,
                                        .from = map_get(&old, (*entry)->name),
                                        .to = *entry};
        if (change.from && entry_has_same_rpms(change.from, change.to))
            continue;
        if (change.from) {
            change.kind = reasons_is_rebuilt(arena, change.from, change.to) ? CHANGE_REBUILT
                                                                            : CHANGE_REPACKAGED;
            change.reasons = reasons_find(arena, change.from, change.to);
        }
        PUSH(arena, changes, change);
    }
    SORT(changes, by_name);
    return changes;
}

// Named things, each with a text that tells whether it has changed.
struct item_set {
    strings names;
    struct map values;
};

struct contents {
    struct item_set rpms, files, relations;
};

static void add_item(struct arena *arena, struct item_set *set, const char *name, const char *value)
{
    if (!map_get(&set->values, name))
        PUSH(arena, set->names, name);
    map_put(arena, &set->values, name, value);
}

// A relation to the release's own number would differ every time, so that part reads "(this
// release)".
static void add_relations(struct arena *arena, struct item_set *set,
                          const struct record_entry *entry, const struct listed_package *header,
                          const char *kind, strings relations)
{
    const char *own = text_format(arena, "%s-%s", entry->version, entry->release);
    FOR_EACH (relation, relations) {
        const char *general = text_replace(arena, *relation, own, "(this release)");
        add_item(arena, set, text_format(arena, "%s %s: %s", header->name, kind, general), "");
    }
}

static void add_rpm(struct arena *arena, struct contents *contents,
                    const struct record_entry *entry, const struct listed_package *header)
{
    add_item(arena, &contents->rpms, header->name, "");
    FOR_EACH (file, header->files)
        if (!S_ISDIR(file->mode) && !strstr(file->path, "/.build-id/"))
            add_item(arena, &contents->files, file->path,
                     text_format(arena, "%s %o %s", header->name, file->mode, file->digest));
    struct item_set *relations = &contents->relations;
    add_relations(arena, relations, entry, header, "Provides", header->provides);
    add_relations(arena, relations, entry, header, "Requires", header->requires);
    add_relations(arena, relations, entry, header, "Recommends", header->recommends);
    add_relations(arena, relations, entry, header, "Conflicts", header->conflicts);
    add_relations(arena, relations, entry, header, "Obsoletes", header->obsoletes);
}

static struct contents contents_of(struct arena *arena, const struct record_entry *entry)
{
    struct contents contents = {0};
    if (entry)
        FOR_EACH (rpm, entry->details->rpms)
            if (!text_ends(rpm->header.name, "-debuginfo"))
                add_rpm(arena, &contents, entry, &rpm->header);
    return contents;
}

static struct list_change compare(struct arena *arena, const struct item_set *old,
                                  const struct item_set *new)
{
    struct list_change change = {0};
    FOR_EACH (name, old->names)
        if (!map_get(&new->values, *name))
            PUSH(arena, change.removed, *name);
    FOR_EACH (name, new->names) {
        const char *before = map_get(&old->values, *name);
        if (!before)
            PUSH(arena, change.added, *name);
        else if (!text_equal(before, map_get(&new->values, *name)))
            PUSH(arena, change.changed, *name);
    }
    strings_sort(&change.added);
    strings_sort(&change.removed);
    strings_sort(&change.changed);
    return change;
}

void changes_add_contents(struct arena *arena, package_changes changes)
{
    FOR_EACH (change, changes) {
        struct contents old = contents_of(arena, change->from),
                        new = contents_of(arena, change->to);
        change->has_contents = true;
        change->rpms = compare(arena, &old.rpms, &new.rpms);
        change->files = compare(arena, &old.files, &new.files);
        change->relations = compare(arena, &old.relations, &new.relations);
    }
}
