#include "check/check.h"

// The names that install the whole stack: its stack package. A repository made with --only or
// without a variant has none, and then the names are all the packages that no other one needs.
static strings whole_stack(struct arena *arena, const struct record *record, const char *variant)
{
    strings names = {0}, needed = {0};
    const char *stack = text_format(arena, "stack-%s", variant);
    if (record_current(record, stack)) {
        PUSH(arena, names, stack);
        return names;
    }
    FOR_EACH (package, record->packages)
        FOR_EACH (need, package->details->needs)
            PUSH(arena, needed, need->name);
    FOR_EACH (package, record->packages)
        if (!strings_have(needed, package->name))
            strings_add_once(arena, &names, package->name);
    return names;
}

// A recipe may have gained an `upgrade` rule since its package was published, so the recipes' rules
// replace the recorded ones, in memory.
static bool refresh_upgrade_rules(const struct project *project, const struct record *record,
                                  struct error *error)
{
    FOR_EACH (entry, record->packages) {
        struct release_details *details = entry->details;
        if (!entry->current || !details->package)
            continue;
        AUTO_ERROR struct error ignored = {0};
        struct spec id;
        if (!id_parse(project->arena, details->package, &id, &ignored) ||
            !catalog_has_recipe(project->catalog, id.name))
            continue;
        struct node node = {
            .identity = spec_identity(&id),
            .compiler = &project->variant.root_compiler,
            .recipe = catalog_recipe(project->catalog, id.name, (struct origin){0}, error),
            .version = entry->version,
            .target = &project->target};
        if (!node.recipe)
            return false;
        FOR_EACH (feature, details->features)
            PUSH(project->arena, node.features, {*feature, true});
        details->upgrades = upgrade_targets_find(project->arena, &node, &project->variant);
    }
    return true;
}

static bool add_base(const struct project *project, const struct publish_options *published,
                     struct rpm_pool *rpm_pool, struct candidate_repo *candidate,
                     struct error *error)
{
    const struct project *base = project->base;
    if (!base)
        return true;
    struct record *record = NEW(project->arena, struct record);
    return (published_read(base, published, record, error) &&
            refresh_upgrade_rules(base, record, error) &&
            candidate_repo_add_base(rpm_pool, published_folder(base, published), record, candidate,
                                    error)) ||
           project_blame_base(project, error);
}

static bool try_classes(const struct project *project, const struct publish_options *published,
                        strings repositories, const struct record *record,
                        struct rpm_pool *rpm_pool, struct check_report *report, struct error *error)
{
    struct arena *arena = project->arena;
    struct candidate_repo candidate;
    struct dry_run dry_run = {rpm_pool,
                              &candidate,
                              NULL,
                              repositories,
                              whole_stack(arena, record, project->variant.variant),
                              record};
    if (!candidate_repo_read(rpm_pool, published_folder(project, published), record, &candidate,
                             error) ||
        !add_base(project, published, rpm_pool, &candidate, error))
        return false;
    report->undeclared_conflicts = candidate_repo_undeclared_conflicts(arena, &candidate);
    if (published->previous) {
        const char *place = published_previous(project, published, error);
        dry_run.previous = place ? rpm_pool_repository(rpm_pool, place, error) : NULL;
        if (!dry_run.previous)
            return false;
    }
    FOR_EACH (class, project->variant.classes) {
        struct class_report row = {.name = class->name};
        if (!dry_run_on_class(&dry_run, class, row.steps, error))
            return false;
        PUSH(arena, report->classes, row);
    }
    return true;
}

bool check_repository(const struct project *project, const struct publish_options *published,
                      const struct check_options *options, struct check_report *report,
                      struct error *error)
{
    struct runtime *runtime = project->runtime;
    struct record record;
    if (!published_read(project, published, &record, error) ||
        !refresh_upgrade_rules(project, &record, error))
        return false;
    __attribute__((cleanup(rpm_pool_close))) struct rpm_pool rpm_pool;
    rpm_pool_open(&rpm_pool, project->arena, &runtime->fetcher, project->target.arch);
    if (!try_classes(project, published, options->repositories, &record, &rpm_pool, report, error))
        return false;
    struct provider_search search = {project->arena, project->catalog, &project->target, &record,
                                     runtime->home};
    FOR_EACH (given, options->providers)
        if (!provider_test(&search, *given, &report->ranges, error))
            return false;
    if (!report->classes.count && !report->ranges.count)
        progress_report(runtime->progress, PROGRESS_NOTE, NULL,
                        "%s has no node_class, so only its own files were compared; see `hpcbuild "
                        "inventory --help`",
                        project->variant.variant);
    return true;
}
