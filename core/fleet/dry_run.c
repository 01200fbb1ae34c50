#include "fleet/dry_run.h"

#include "repository/leftovers.h"
#include "repository/upgrade_step.h"
#include "rpm/file_conflicts.h"
#include "rpm/module_streams.h"

#include <solv/evr.h>

struct simulated_node {
    struct arena *arena; // freed when this class is done
    const struct dry_run *dry_run;
    inventory packages;
    Repo *listed; // `packages`, as solvables
    repo_list others;
    solvable_ids hidden; // the packages that module streams hide
};

static const char *name_of(const Pool *pool, Id id)
{
    return pool_id2str(pool, pool->solvables[id].name);
}

static bool obsoletes(Pool *pool, Id id, Solvable *victim)
{
    const Solvable *solvable = pool_id2solvable(pool, id);
    for (const Id *entry = solvable->repo->idarraydata + solvable->obsoletes;
         solvable->obsoletes && *entry; entry++)
        if (pool_match_nevr(pool, victim, *entry))
            return true;
    return false;
}

// The name of our package that another repository's package would replace, or NULL.
static const char *displaced_by(const struct simulated_node *node, Id id)
{
    Pool *pool = node->listed->pool;
    const struct candidate_repo *candidate = node->dry_run->candidate;
    if (map_get(&candidate->by_name, name_of(pool, id)))
        return name_of(pool, id);
    if (!pool->solvables[id].obsoletes)
        return NULL;
    const Repo *repos[] = {candidate->repo, candidate->base};
    for (size_t i = 0; i < COUNT_OF(repos) && repos[i]; i++)
        for (Id ours = repos[i]->start; ours < repos[i]->end; ours++)
            if (obsoletes(pool, id, pool_id2solvable(pool, ours)))
                return name_of(pool, ours);
    return NULL;
}

static strings find_replacements(const struct simulated_node *node, const struct dnf_result *result)
{
    struct arena *arena = node->dry_run->rpm_pool->arena;
    Pool *pool = node->listed->pool;
    strings lines = {0};
    FOR_EACH (id, result->added) {
        const char *displaced =
            candidate_repo_has(node->dry_run->candidate, *id) ? NULL : displaced_by(node, *id);
        if (displaced)
            PUSH(arena, lines,
                 text_format(arena, "%s from %s takes the place of %s", pool_solvid2str(pool, *id),
                             pool->solvables[*id].repo->name, displaced));
    }
    return lines;
}

// "downgrades" or "removes" if the added package does that to the installed one; else NULL. Our own
// packages may obsolete the node's, since they do so only where the variant asks for it.
static const char *harm_done(const struct simulated_node *node, Id added, Id installed)
{
    Pool *pool = node->listed->pool;
    Solvable *arriving = pool_id2solvable(pool, added), *old = pool_id2solvable(pool, installed);
    if (arriving->name == old->name)
        return pool_evrcmp(pool, arriving->evr, old->evr, EVRCMP_COMPARE) < 0 ? "downgrades" : NULL;
    bool is_ours = candidate_repo_has(node->dry_run->candidate, added);
    return !is_ours && obsoletes(pool, added, old) ? "removes" : NULL;
}

// To install ours, dnf may downgrade or remove a package of the node, such as a vendor's library.
static void add_losses(const struct simulated_node *node, solvable_ids before,
                       const struct dnf_result *result, strings *lines)
{
    struct arena *arena = node->dry_run->rpm_pool->arena;
    Pool *pool = node->listed->pool;
    bool *kept = NEW_ARRAY(node->arena, bool, pool->nsolvables);
    FOR_EACH (id, result->installed)
        kept[*id] = true;
    FOR_EACH (lost, before) {
        if (kept[*lost] || pool->solvables[*lost].repo != node->listed)
            continue;
        FOR_EACH (added, result->added) {
            const char *harm = harm_done(node, *added, *lost);
            if (harm)
                PUSH(arena, *lines,
                     text_format(arena, "%s from %s %s the installed %s",
                                 pool_solvid2str(pool, *added), pool->solvables[*added].repo->name,
                                 harm, pool_solvid2str(pool, *lost)));
        }
    }
}

// Finds the upgrades that dnf would make although a recipe's `upgrade` rule forbids them.
static strings find_forbidden_steps(const struct simulated_node *node, solvable_ids before,
                                    const struct dnf_result *result)
{
    struct arena *arena = node->dry_run->rpm_pool->arena;
    Pool *pool = node->listed->pool;
    const struct candidate_repo *candidate = node->dry_run->candidate;
    strings lines = {0};
    FOR_EACH (added, result->added) {
        const struct record_entry *entry =
            record_current(node->dry_run->record, name_of(pool, *added));
        if (!entry && candidate->base)
            entry = record_current(candidate->base_record, name_of(pool, *added));
        if (!entry || !entry->details->upgrades.count || !candidate_repo_has(candidate, *added))
            continue;
        FOR_EACH (id, before) {
            Solvable *old = pool_id2solvable(pool, *id);
            bool replaced =
                old->name == pool->solvables[*added].name || obsoletes(pool, *added, old);
            if (!replaced || !upgrade_step_concerns(entry, name_of(pool, *id)))
                continue;
            const char *from = evr_version(arena, pool_id2str(pool, old->evr));
            const char *fault = upgrade_step_fault(arena, entry, from);
            if (!fault)
                continue;
            strings_add_once(arena, &lines, fault);
            strings_add_once(arena, &lines, upgrade_step_way_out(arena, entry, from));
        }
    }
    return lines;
}

static const char *conflict_text(const struct simulated_node *node,
                                 const struct file_conflict *conflict)
{
    struct arena *arena = node->dry_run->rpm_pool->arena;
    const struct listed_package *other = conflict->other;
    if (map_get(&node->dry_run->candidate->by_name, other->name) == other)
        return text_format(arena, "file %s conflicts between %s and %s", conflict->path,
                           conflict->one->name, other->name);
    return text_format(arena, "file %s of %s conflicts with the installed %s-%s", conflict->path,
                       conflict->one->name, other->name, other->evr);
}

static strings find_file_conflicts(const struct simulated_node *node,
                                   const struct dnf_result *result)
{
    const struct candidate_repo *candidate = node->dry_run->candidate;
    const Pool *pool = node->listed->pool;
    package_refs arriving = {0}, installed = {0};
    FOR_EACH (id, result->installed) {
        const Repo *repo = pool->solvables[*id].repo;
        const struct listed_package *ours = candidate_repo_has(candidate, *id)
                                                ? map_get(&candidate->by_name, name_of(pool, *id))
                                                : NULL;
        if (ours)
            PUSH(node->arena, arriving, ours);
        if (repo == node->listed)
            PUSH(node->arena, installed, &node->packages.items[*id - node->listed->start]);
    }
    file_conflict_list conflicts = file_conflicts_find(node->arena, arriving, installed);
    strings lines = {0};
    FOR_EACH (conflict, conflicts)
        PUSH(node->dry_run->rpm_pool->arena, lines, conflict_text(node, conflict));
    return lines;
}

static struct dnf_result simulate(const struct simulated_node *node, Repo *ours,
                                  struct dnf_command command)
{
    command.pool = node->listed->pool;
    PUSH(node->arena, command.enabled, ours);
    FOR_EACH (repo, node->others)
        PUSH(node->arena, command.enabled, *repo);
    command.hidden_by_modules = node->hidden;
    return dnf_simulate(node->dry_run->rpm_pool->arena, &command);
}

static void hide_inactive_streams(struct simulated_node *node, module_states modules)
{
    repo_list all = node->others;
    UNSHARE(node->arena, all);
    PUSH(node->arena, all, node->dry_run->candidate->repo);
    if (node->dry_run->previous)
        PUSH(node->arena, all, node->dry_run->previous);
    node->hidden = module_streams_hidden(node->arena, all, modules);
}

// `protected` are the installed packages that the step must neither downgrade nor remove.
static struct step_report report_step(const struct simulated_node *node, solvable_ids protected,
                                      const struct dnf_result *result)
{
    struct arena *arena = node->dry_run->rpm_pool->arena;
    struct step_report report = {DRY_RUN_BLOCKED, result->problems, result->held_back, {0}};
    if (!report.reasons.count)
        report.reasons = find_forbidden_steps(node, protected, result);
    if (report.reasons.count)
        return report;
    FOR_EACH (id, result->added)
        PUSH(arena, report.added, text_copy(arena, pool_solvid2str(node->listed->pool, *id)));
    strings_sort(&report.added);
    report.outcome = DRY_RUN_FILE_CONFLICT;
    report.reasons = find_file_conflicts(node, result);
    if (report.reasons.count)
        return report;
    report.reasons = find_replacements(node, result);
    add_losses(node, protected, result, &report.reasons);
    report.outcome = report.reasons.count ? DRY_RUN_REPLACED : DRY_RUN_OK;
    return report;
}

// Simulates an upgrade to the current packages. A class that has none of ours first gets the
// previous publication. If that does not install, the upgrade starts from the class as it is, since
// our packages may still replace some of the class's own.
static struct step_report try_upgrade(const struct simulated_node *node, solvable_ids start,
                                      strings names)
{
    const struct dry_run *dry_run = node->dry_run;
    bool has_ours = false;
    FOR_EACH (package, node->packages)
        has_ours |= map_get(&dry_run->candidate->by_name, package->name) != NULL;
    if (!has_ours && (dry_run->previous || dry_run->candidate->latest.count)) {
        struct dnf_command command = {.installed = start, .install = names};
        if (!dry_run->previous)
            command.hidden = dry_run->candidate->latest;
        struct dnf_result last = simulate(
            node, dry_run->previous ? dry_run->previous : dry_run->candidate->repo, command);
        has_ours = !last.problems.count;
        start = has_ours ? last.installed : start;
    }
    struct dnf_result result = simulate(
        node, dry_run->candidate->repo,
        (struct dnf_command){.installed = start, .upgrade_from = dry_run->candidate->repo});
    return has_ours || result.added.count || result.problems.count
               ? report_step(node, start, &result)
               : (struct step_report){0};
}

// dnf names one package that holds a takeover back. The report names them all.
static void advise_obsoletes(const struct simulated_node *node, struct step_report *reports)
{
    struct arena *arena = node->dry_run->rpm_pool->arena;
    for (int step = STEP_INSTALL; step <= STEP_UPGRADE; step++) {
        struct step_report *report = &reports[step];
        if (report->outcome != DRY_RUN_BLOCKED && report->outcome != DRY_RUN_FILE_CONFLICT)
            continue;
        strings advice = leftovers_advice(arena, node->dry_run->candidate->current, node->packages);
        strings_add_all(arena, &report->reasons, advice);
    }
}

static bool add_repositories(struct simulated_node *node, strings places, struct error *error)
{
    FOR_EACH (place, places) {
        Repo *repo = rpm_pool_repository(node->dry_run->rpm_pool, *place, error);
        if (!repo)
            return false;
        PUSH(node->arena, node->others, repo);
    }
    return true;
}

bool dry_run_on_class(const struct dry_run *dry_run, const struct node_class *class,
                      struct step_report reports[STEP_COUNT], struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct simulated_node node = {.arena = arena, .dry_run = dry_run};
    if (dry_run->candidate->base)
        PUSH(arena, node.others, dry_run->candidate->base);
    if (!add_repositories(&node, dry_run->repositories, error))
        return false;
    module_states modules = {0};
    if (!add_repositories(&node, class->repositories, error) ||
        !inventory_read_with_modules(arena, class->inventory, &node.packages, &modules, error))
        return origin_error(error, class->origin, "%s", error->text);
    hide_inactive_streams(&node, modules);
    node.listed = rpm_pool_inventory(dry_run->rpm_pool, node.packages);
    solvable_ids start = {0};
    for (Id id = node.listed->start; id < node.listed->end; id++)
        PUSH(arena, start, id);
    strings names = class->install.count ? class->install : dry_run->install;
    struct dnf_result result = simulate(&node, dry_run->candidate->repo,
                                        (struct dnf_command){.installed = start, .install = names});
    reports[STEP_INSTALL] = report_step(&node, start, &result);
    reports[STEP_UPGRADE] = try_upgrade(&node, start, names);
    advise_obsoletes(&node, reports);
    reports[STEP_UPDATE] = (struct step_report){0};
    if (reports[STEP_INSTALL].outcome == DRY_RUN_OK ||
        reports[STEP_INSTALL].outcome == DRY_RUN_REPLACED) {
        result = simulate(&node, dry_run->candidate->repo,
                          (struct dnf_command){.installed = result.installed});
        // What other repositories' updates do to the node's own packages is not our doing.
        reports[STEP_UPDATE] = report_step(&node, (solvable_ids){0}, &result);
    }
    repo_free(node.listed, 1);
    return true;
}
