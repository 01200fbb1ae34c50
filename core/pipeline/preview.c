#include "pipeline/preview.h"

#include "util/path.h"

// A build's key has the versions of the system packages that it uses.
static void note_doubts(const struct stack_plan *planned)
{
    const struct project *project = planned->project;
    strings missing = planned->build_host.missing_in_root;
    if (!project->target.root)
        missing = planned->build_host.missing;
    if (!project->root->folder)
        progress_report(project->runtime->progress, PROGRESS_NOTE, NULL,
                        "the build root %s is not on this host, so `rpm` may change other "
                        "packages; `hpcbuild fetch` brings it",
                        project->root->name);
    else if (missing.count)
        progress_report(project->runtime->progress, PROGRESS_NOTE, NULL,
                        "the build root lacks %s here, so `rpm` on the build host may change "
                        "fewer packages",
                        strings_join(project->arena, missing, " "));
}

bool preview_publication(const struct project *project, const struct request_options *request,
                         const struct plan_options *plan, const struct publish_options *publish,
                         struct preview *preview, struct error *error)
{
    struct arena *arena = project->arena;
    struct plan_options options = *plan;
    options.packaging = true;
    options.out = path_absolute(arena, publish->out ? publish->out : DEFAULT_OUT);
    struct graph *graph = NEW(arena, struct graph);
    if (!pipeline_resolve(project, request, graph, error))
        return false;
    const struct stack_plan *planned = plan_stage_dry_run(project, graph, &options, error);
    struct foreseen_publication foreseen;
    if (!planned || !publish_stage_foresee(publish, planned, &foreseen, error))
        return false;
    note_doubts(planned);
    *preview =
        (struct preview){changes_between(arena, foreseen.before, foreseen.after), foreseen.refusal};
    return true;
}
