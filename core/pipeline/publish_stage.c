#include "pipeline/publish_stage.h"

#include "fetch/url.h"
#include "pipeline/publish_choice.h"
#include "pipeline/publish_settle.h"
#include "pipeline/published_base.h"
#include "repository/beside.h"
#include "repository/new_release.h"
#include "util/file.h"
#include "util/path.h"

#include <stdint.h>
#include <unistd.h>

// The publication as far as it is known before the builds.
static bool foresee_publication(struct publish_stage *publishing, struct publication *publication,
                                struct error *error)
{
    const struct project *project = publishing->project;
    *publication = publication_begin(&publishing->repository);
    FOR_EACH (package, publishing->selected)
        if (!publish_is_unchanged(publishing, *package))
            publication_add(
                publication,
                new_release_foresee(project->arena, *package, &project->variant, &project->target),
                NULL);
    return publish_settle(publishing, publication, error);
}

static bool foresee_gate(struct publish_stage *publishing, struct publication *publication,
                         strings moving, struct error *error)
{
    struct gated_change change;
    return publish_make_gate_request(publishing, publication, &change, error) &&
           gate_foresee_together(publishing->project->arena, &change, moving, error);
}

bool publish_stage_check_base(struct publish_stage *publishing, struct publish_stage *base,
                              struct error *error)
{
    const char *variant = publishing->project->variant.builds_on;
    AUTO_REPOSITORY struct repository standing = {0};
    if (!base && !repository_read_beside(&publishing->repository, variant, &standing, error))
        return false;
    struct repository *repository = base ? &base->repository : &standing;
    const struct record *record = base ? &base->publication.record : standing.record;
    if (!repository_load_current(repository, error))
        return false;
    const char *stack = text_format(repository->arena, "stack-%s", variant);
    publishing->base_stack = record_current(record, stack) ? stack : NULL;
    bool stands_apart = publishing->options->base_out;
    FOR_EACH (plan, publishing->described)
        if (!published_base_check(plan->planned, repository, record, stands_apart, error))
            return false;
    return true;
}

// Where else the base may be. A stack's first publication has no earlier copy to look beside.
static const char *earlier_out_of_base(const struct publish_stage *publishing)
{
    const struct publish_options *options = publishing->options;
    const char *out = options->base_out;
    if (!out && !publishing->repository.previous_place)
        out = options->previous;
    return out && !url_has_scheme(out) ? path_absolute(publishing->project->arena, out) : out;
}

// The packages of a base are published only by the base's own run.
static bool check_only(const struct stack_plan *planned, struct error *error)
{
    const struct graph *graph = planned->plan.graph;
    FOR_EACH (name, planned->options.only) {
        const struct node *node = graph_find(graph, *name);
        node_list named = graph_find_named(planned->project->arena, graph, *name);
        bool is_own = node && !node->in_base;
        FOR_EACH (each, named)
            is_own |= !(*each)->in_base;
        if (!is_own && graph->request->base)
            return error_set(error, ERROR_INPUT,
                             "--only %s: that belongs to the base; publish it with --variant %s",
                             *name, graph->request->builds_on);
    }
    return true;
}

static bool check_writable(const struct repository *repository, struct error *error)
{
    const char *existing = repository->folder;
    while (!path_exists(existing))
        existing = path_parent(repository->arena, existing);
    if (!path_is_folder(existing))
        return error_set(error, ERROR_FAILED, "cannot create %s, since %s is not a folder",
                         repository->shown, existing);
    return access(existing, W_OK) == 0 || error_errno(error, "cannot write to %s", existing);
}

static bool find_key(struct publish_stage *publishing, struct error *error)
{
    const struct project *project = publishing->project;
    const struct publish_options *options = publishing->options;
    if (!options->sign)
        return true;
    const struct signing_request request = {
        .name = options->sign,
        .shown = text_format(project->arena, "--sign %s", options->sign),
        .passphrase_file = options->passphrase_file,
        .dist = project->target.dist};
    publishing->key = signing_find_key(project->arena, &request, error);
    return publishing->key;
}

// Finds the earlier copies of the repository, and lists each plan's source packages.
static bool describe(struct publish_stage *publishing, stack_plans plans, struct error *error)
{
    const struct project *project = publishing->project;
    const struct publish_options *options = publishing->options;
    struct repository *repository = &publishing->repository;
    if (options->previous &&
        !published_find_previous(project, options, &repository->previous_place, error))
        return false;
    const char *base = project->variant.builds_on;
    repository->earlier_out = base ? earlier_out_of_base(publishing) : NULL;
    FOR_EACH (planned, plans) {
        struct described_plan plan = {.planned = *planned};
        if (!check_only(*planned, error) ||
            !stack_packages_describe(*planned, &plan.packages, error))
            return false;
        PUSH(project->arena, publishing->described, plan);
    }
    return true;
}

static bool prepare(struct publish_stage *publishing, stack_plans plans, strings moving,
                    struct error *error)
{
    const struct project *project = publishing->project;
    const struct repository *repository = &publishing->repository;
    const char *base = project->variant.builds_on;
    struct publication publication;
    if (!find_key(publishing, error) || !describe(publishing, plans, error) ||
        !publish_decide(publishing, error) || !check_writable(repository, error))
        return false;
    if (base && !strings_have(moving, base) && !publish_stage_check_base(publishing, NULL, error))
        return false;
    publishing->publications_seen = repository->record->publications.count;
    return !publish_changing_names(publishing).count ||
           (lock_check_variant(project->lock, error) && lock_check_writable(project->lock, error) &&
            publish_check_foreign_signature(publishing, error) &&
            foresee_publication(publishing, &publication, error) &&
            foresee_gate(publishing, &publication, moving, error));
}

static struct publish_stage *start(const struct project *project,
                                   const struct publish_options *options)
{
    struct publish_stage *publishing = NEW(project->arena, struct publish_stage);
    double running = clock_seconds() - project->runtime->started;
    *publishing =
        (struct publish_stage){.project = project,
                               .options = options,
                               .repository = published_repository(project, options),
                               .started_ms = record_now_ms() - (long long)(running * 1000),
                               .publications_seen = SIZE_MAX};
    return publishing;
}

struct publish_stage *publish_stage_prepare(const struct publish_options *options,
                                            stack_plans plans, strings moving, struct error *error)
{
    struct publish_stage *publishing = start(plans.items[0]->project, options);
    bool prepared = prepare(publishing, plans, moving, error);
    repository_close(&publishing->repository);
    return prepared ? publishing : NULL;
}

static const char *foreseen_refusal(struct publish_stage *publishing,
                                    struct publication *publication)
{
    const struct project *project = publishing->project;
    AUTO_ERROR struct error refusal = {0};
    bool passes =
        (!project->variant.builds_on || publish_stage_check_base(publishing, NULL, &refusal)) &&
        (!publish_changing_names(publishing).count ||
         foresee_gate(publishing, publication, (strings){0}, &refusal));
    return passes ? NULL : text_copy(project->arena, refusal.text);
}

bool publish_stage_foresee(const struct publish_options *options, const struct stack_plan *planned,
                           struct foreseen_publication *foreseen, struct error *error)
{
    struct arena *arena = planned->project->arena;
    struct publish_stage *publishing = start(planned->project, options);
    struct publication publication;
    bool decided = describe(publishing, (stack_plans){.items = &planned, .count = 1}, error) &&
                   publish_choose_packages(publishing, error) &&
                   foresee_publication(publishing, &publication, error);
    if (decided)
        *foreseen = (struct foreseen_publication){
            .before = record_current_releases(arena, publishing->repository.record),
            .after = record_current_releases(arena, &publication.record),
            .refusal = foreseen_refusal(publishing, &publication)};
    repository_close(&publishing->repository);
    return decided;
}

source_package_list publish_stage_packages(const struct publish_stage *publishing,
                                           const struct stack_plan *planned)
{
    source_package_list own = {0};
    FOR_EACH (package, publishing->selected)
        if (map_get(&publishing->packages.plans, (*package)->name) == planned)
            PUSH(publishing->project->arena, own, *package);
    return own;
}
