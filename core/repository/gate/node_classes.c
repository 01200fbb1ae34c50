// Moves on, for the variant's node classes: a class that has packages which ours replace must
// reach ours with `dnf upgrade --best`.
#include "repository/gate/rules.h"
#include "repository/leftovers.h"
#include "repository/relation_queries.h"

#include <string.h>
#include <sys/stat.h>

struct class_upgrade {
    struct gate *gate;
    const struct node_class *class;
    inventory ours;      // the current RPMs
    inventory installed; // the class's, less those of ours that only `distro-sync` moves
};

// The current RPM that has the package's name or obsoletes it; NULL if there is none.
static const struct gate_rpm *find_successor(const struct gate *gate,
                                             const struct listed_package *package)
{
    FOR_EACH (rpm, gate->rpms)
        if (rpm->current && (text_equal(rpm->header.name, package->name) ||
                             package_obsoletes(&rpm->header, package)))
            return rpm;
    return NULL;
}

static bool is_withdrawn_or_dropped(const struct gate *gate, const struct listed_package *package)
{
    const struct record *record = gate->request->after;
    const char *release = strrchr(package->evr, '-');
    if (!release || !strstr(release, ".h"))
        return false;
    FOR_EACH (entry, record->packages)
        if (text_equal(entry->release, release + 1) && text_starts(package->name, entry->name))
            return !record_current(record, entry->name) || gate_is_ahead(gate, entry);
    return false;
}

static void refuse_kept(struct class_upgrade *upgrade, const struct listed_package *package,
                        const struct gate_rpm *successor)
{
    struct gate *gate = upgrade->gate;
    const struct record_entry *entry = successor->entry;
    bool same_version = evr_epoch(package->evr) == entry->epoch &&
                        text_equal(evr_version(gate->arena, package->evr), entry->version);
    const char *setting =
        same_version
            ? "release_min = A HIGHER RELEASE"
            : text_format(gate->arena, "epoch = %d",
                          evr_epoch(package->evr) + (evr_epoch(package->evr) == entry->epoch));
    const char *way_out =
        text_format(gate->arena, "in the variant, write package \"%s\" { %s }",
                    entry->details->package ? entry->details->package : entry->name, setting);
    refusal_add(&gate->refusal, way_out,
                "Moves on: the node class %s would keep %s-%s, which sorts above %s",
                upgrade->class->name, package->name, package->evr, successor->header.evr);
}

// An inventory lists no folders, but a path is one if a file lies below it.
static void check_folders(struct class_upgrade *upgrade, package_refs arriving)
{
    struct gate *gate = upgrade->gate;
    AUTO_ARENA struct arena *arena = arena_new();
    struct map non_folders = {0};
    FOR_EACH (package, arriving)
        FOR_EACH (file, (*package)->files)
            if (!S_ISDIR(file->mode))
                map_put(arena, &non_folders, file->path, *package);
    FOR_EACH (package, upgrade->installed)
        FOR_EACH (file, package->files) {
            char *folder = text_copy(arena, file->path);
            for (char *slash; (slash = strrchr(folder, '/'));) {
                *slash = '\0';
                const struct listed_package *ours = map_get(&non_folders, folder);
                if (ours)
                    refusal_add(&gate->refusal,
                                "make that path a folder, or give the package another `prefix`",
                                "Moves on: the node class %s has the folder %s, which rpm cannot "
                                "replace with the file or link of %s",
                                upgrade->class->name, folder, ours->name);
            }
        }
}

static void check_outcome(struct class_upgrade *upgrade, const Repo *ours, const Repo *node,
                          solvable_ids installed)
{
    struct gate *gate = upgrade->gate;
    package_refs arriving = {0}, staying = {0};
    FOR_EACH (id, installed) {
        const Repo *repo = pool_id2solvable(ours->pool, *id)->repo;
        if (repo == ours)
            PUSH(gate->arena, arriving, &upgrade->ours.items[*id - ours->start]);
        if (repo == node)
            PUSH(gate->arena, staying, &upgrade->installed.items[*id - node->start]);
    }
    FOR_EACH (package, staying) {
        const struct gate_rpm *successor = find_successor(gate, *package);
        if (successor && !text_equal(successor->header.evr, (*package)->evr))
            refuse_kept(upgrade, *package, successor);
    }
    file_conflict_list conflicts = file_conflicts_find(gate->arena, arriving, staying);
    FOR_EACH (conflict, conflicts)
        refusal_add(&gate->refusal, "name that package in `obsoletes`, or do not install that file",
                    "Moves on: the node class %s cannot take %s, since its %s also has %s",
                    upgrade->class->name, conflict->one->name, conflict->other->name,
                    conflict->path);
    check_folders(upgrade, arriving);
}

// If the upgrade fails, `problems` gets dnf's messages.
static bool try_upgrade(struct class_upgrade *upgrade, strings repositories, strings *problems,
                        struct error *error)
{
    struct arena *arena = upgrade->gate->arena;
    const struct gate_request *request = upgrade->gate->request;
    __attribute__((cleanup(rpm_pool_close))) struct rpm_pool rpm_pool;
    rpm_pool_open(&rpm_pool, arena, request->fetcher, request->arch);
    struct dnf_command command = {.pool = rpm_pool.pool};
    FOR_EACH (place, repositories) {
        Repo *repo = rpm_pool_repository(&rpm_pool, *place, error);
        if (!repo)
            return false;
        PUSH(arena, command.enabled, repo);
    }
    // A package provides only the files whose paths the pool knows by then. So the paths that our
    // packages require go first, and then the node's packages, which may require files of ours.
    FOR_EACH (package, upgrade->ours)
        FOR_EACH (requirement, package->requires)
            relation_parse(rpm_pool.pool, *requirement);
    Repo *node = rpm_pool_inventory(&rpm_pool, upgrade->installed);
    Repo *ours = command.upgrade_from = rpm_pool_inventory(&rpm_pool, upgrade->ours);
    PUSH(arena, command.enabled, ours);
    for (Id id = node->start; id < node->end; id++)
        PUSH(arena, command.installed, id);
    struct dnf_result result = dnf_simulate(arena, &command);
    *problems = result.problems;
    if (!problems->count)
        check_outcome(upgrade, ours, node, result.installed);
    return true;
}

// The requirements that are met from outside count only if the class names its repositories.
// Otherwise there is no telling what its nodes can still get.
static inventory current_rpms(const struct gate *gate, const struct node_class *class)
{
    inventory headers = {0};
    FOR_EACH (rpm, gate->rpms)
        FOR_EACH (whole, rpm->entry->details->rpms)
            if (rpm->current && text_equal(whole->header.name, rpm->header.name))
                PUSH(gate->arena, headers, class->repositories.count ? whole->header : rpm->header);
    return headers;
}

// A node may have packages of a stack that changes in the same run, and dnf then takes those too.
static void add_rpms_alongside(struct arena *arena, const struct record *record,
                               const struct node_class *class, inventory *headers)
{
    FOR_EACH (entry, record->packages)
        FOR_EACH (rpm, entry->details->rpms) {
            if (!entry->current)
                continue;
            struct listed_package header = rpm->header;
            header.requires = (strings){0};
            FOR_EACH (requirement, rpm->header.requires)
                if (class->repositories.count || !strings_have(rpm->outside, *requirement))
                    PUSH(arena, header.requires, *requirement);
            PUSH(arena, *headers, header);
        }
}

static bool try_class(struct gate *gate, const struct node_class *class, struct error *error)
{
    struct arena *arena = gate->arena;
    struct class_upgrade upgrade = {.gate = gate, .class = class};
    inventory listed = {0};
    if (!inventory_read(arena, class->inventory, &listed, error))
        return false;
    bool has_ours = false;
    FOR_EACH (package, listed) {
        if (is_withdrawn_or_dropped(gate, package))
            continue;
        PUSH(arena, upgrade.installed, *package);
        has_ours |= find_successor(gate, package) != NULL;
    }
    if (!has_ours)
        return true;
    upgrade.ours = current_rpms(gate, class);
    FOR_EACH (record, gate->request->alongside)
        add_rpms_alongside(arena, *record, class, &upgrade.ours);
    // A distribution's repositories take seconds to read, and are seldom needed.
    strings problems;
    if (!try_upgrade(&upgrade, (strings){0}, &problems, error) ||
        (problems.count && class->repositories.count &&
         !try_upgrade(&upgrade, class->repositories, &problems, error)))
        return false;
    if (!problems.count)
        return true;
    strings advice = leftovers_advice(arena, upgrade.ours, upgrade.installed);
    const char *way_out =
        advice.count
            ? strings_join(arena, advice, "; ")
            : "update or remove the packages that hold the nodes back and take their "
              "inventory again, or name in the class's `repositories` where newer ones are, or "
              "build in a --sandbox that is as old as the nodes";
    refusal_add(&gate->refusal, way_out, "Moves on: the node class %s cannot upgrade: %s",
                class->name, strings_join(arena, problems, "; "));
    return true;
}

bool rule_moves_on_classes(struct gate *gate, struct error *error)
{
    FOR_EACH (class, gate->request->classes)
        if (!try_class(gate, class, error))
            return origin_error(error, class->origin, "%s", error->text);
    return true;
}
