#include "pipeline/plan_stage.h"

#include "model/advisory.h"
#include "network/network.h"
#include "pipeline/sources.h"
#include "plan/needs.h"
#include "plan/planner.h"
#include "util/path.h"

#include <stdlib.h>

// The doctor's checks take seconds. At this stage they run only if something is plainly missing.
static bool check_nothing_missing(const struct build_host *build_host, struct error *error)
{
    bool missing = build_host->missing.count || build_host->missing_in_root.count;
    FOR_EACH (node, build_host->nodes) {
        const struct external *external = (*node)->external;
        missing |=
            external ? !external->found_in : (*node)->compiler->name && !(*node)->compiler->probed;
    }
    return !missing || doctor_approve(build_host, error);
}

static void report_recipes_and_advisories(const struct project *project, node_list nodes)
{
    const struct progress *progress = project->runtime->progress;
    strings folders = catalog_folders(project->catalog);
    if (folders.count > 1)
        progress_report(progress, PROGRESS_REMARK, "recipes", "%s",
                        strings_join(project->arena, folders, ", "));
    FOR_EACH (node, nodes) {
        strings warnings = advisory_warnings(project->arena, *node);
        FOR_EACH (warning, warnings)
            progress_report(progress, PROGRESS_NOTE, "advisory", "%s", *warning);
    }
}

// Inside a Slurm job, the scratch folder may be on the node's own disk, and be wiped after the job.
static struct tree_keeping tree_keeping(const struct stack_plan *planned)
{
    const struct runtime *runtime = planned->project->runtime;
    return (struct tree_keeping){
        .in_home = path_join(runtime->arena, runtime->home, "scratch"),
        .move_to_home = planned->options.other_home || getenv("SLURM_JOB_ID"),
        .keep_all = planned->options.keep_trees,
    };
}

static struct stack_plan *start_plan(const struct project *project, const struct graph *graph,
                                     const struct plan_options *options, struct error *error)
{
    struct stack_plan *planned = NEW(project->arena, struct stack_plan);
    planned->project = project;
    planned->options = *options;
    return host_needs_gather(project, graph, options, &planned->build_host, error) ? planned : NULL;
}

static const struct stack_plan *finish_plan(struct stack_plan *planned,
                                            const struct chosen_source *sources, bool dry_run,
                                            struct error *error);

// The base is planned by itself, so that its keys do not depend on what is built on it. Its nodes
// have the same indexes in both graphs, so `sources` serves both. NULL on failure.
static const struct stack_plan *plan_base(const struct stack_plan *planned,
                                          const struct chosen_source *sources, bool dry_run,
                                          struct error *error)
{
    const struct project *project = planned->project;
    const struct graph *graph = planned->build_host.graph->request->base;
    struct plan_options options = planned->options;
    options.only = (strings){0};
    struct stack_plan *base = start_plan(project->base, graph, &options, error);
    if (!base)
        return NULL;
    base->build_host.nodes = (node_list){0};
    FOR_EACH (node, planned->build_host.nodes)
        if ((*node)->in_base)
            PUSH(project->arena, base->build_host.nodes, graph->nodes.items[(*node)->index]);
    return finish_plan(base, sources, dry_run, error);
}

static const struct stack_plan *finish_plan(struct stack_plan *planned,
                                            const struct chosen_source *sources, bool dry_run,
                                            struct error *error)
{
    const struct project *project = planned->project;
    const struct build_host *build_host = &planned->build_host;
    const struct stack_plan *base = NULL;
    if (project->base && !(base = plan_base(planned, sources, dry_run, error))) {
        project_blame_base(project, error);
        return NULL;
    }
    planned->plan = (struct plan){
        .graph = build_host->graph,
        .base = base ? &base->plan : NULL,
        .root = build_host->root,
        .home = build_host->home,
        .scratch = build_host->scratch,
        .trees = tree_keeping(planned),
        .isolated = build_host->isolated,
        .cache = project->runtime->cache,
        .ccache = planned->options.ccache,
    };
    struct planner planner = {project->arena,
                              project->catalog,
                              &project->runtime->key_parts,
                              build_host->installed,
                              sources,
                              dry_run,
                              !dry_run || planned->options.packaging};
    return planner_run(&planner, build_host->nodes, &planned->plan, error) ? planned : NULL;
}

const struct stack_plan *plan_stage_dry_run(const struct project *project,
                                            const struct graph *graph,
                                            const struct plan_options *options, struct error *error)
{
    struct stack_plan *planned = start_plan(project, graph, options, error);
    if (!planned)
        return NULL;
    struct chosen_source *sources =
        NEW_ARRAY(project->arena, struct chosen_source, graph->nodes.count);
    FOR_EACH (node, planned->build_host.nodes)
        if (!(*node)->external)
            sources[(*node)->index] = sources_foresee(project, *node);
    return finish_plan(planned, sources, true, error);
}

static bool check_native(const struct project *project, struct error *error)
{
    return project_is_native(project) ||
           error_set(error, ERROR_INPUT, "this host is %s; build for %s on a host that is",
                     project->runtime->host.arch, project->target.arch);
}

const struct stack_plan *plan_stage_fetch_and_plan(const struct project *project,
                                                   const struct graph *graph,
                                                   const struct plan_options *options,
                                                   struct error *error)
{
    struct stack_plan *planned = start_plan(project, graph, options, error);
    if (!planned || !check_native(project, error))
        return NULL;
    struct build_host *build_host = &planned->build_host;
    report_recipes_and_advisories(project, build_host->nodes);
    if (!check_nothing_missing(build_host, error) || !network_check(graph, error))
        return NULL;
    const struct chosen_source *sources = sources_fetch(project, graph, build_host->nodes, error);
    if (!sources)
        return NULL;
    // A fallback source may need more tools than the first one would have.
    FOR_EACH (node, build_host->nodes) {
        if ((*node)->external)
            continue;
        const struct source *source = sources[(*node)->index].source;
        host_needs_add(project, build_host,
                       needs_of_node(project->arena, project->root, *node, source));
    }
    if (!check_nothing_missing(build_host, error))
        return NULL;
    return finish_plan(planned, sources, false, error);
}

const struct stack_plan *plan_stage_without(const struct stack_plan *planned,
                                            const struct node *node)
{
    struct arena *arena = planned->project->arena;
    size_t count = planned->plan.graph->nodes.count;
    struct stack_plan *copy = NEW(arena, struct stack_plan);
    *copy = *planned;
    copy->plan.builds = NEW_ARRAY(arena, struct build *, count);
    for (size_t i = 0; i < count; i++)
        copy->plan.builds[i] = i == node->index ? NULL : planned->plan.builds[i];
    return copy;
}
