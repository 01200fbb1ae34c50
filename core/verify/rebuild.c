#include "verify/rebuild.h"

#include "rpm/rpmbuild.h"
#include "util/path.h"
#include "util/tree.h"
#include "verify/variations.h"

#include <unistd.h>

struct rebuild {
    const struct project *project;
    const struct publish_options *published;
    const struct record *record;
    int jobs;
    source_package_list packages; // the ones to compare
    strings varied;
};

// Gives each source package the release number that it was published under. With --only, a
// dependency that is not published is left out.
static bool find_published(struct rebuild *rebuild, source_package_list all, strings only,
                           struct error *error)
{
    FOR_EACH (each, all) {
        struct source_package *source_package = *each;
        const struct record_entry *entry = record_current(rebuild->record, source_package->name);
        if (entry && text_equal(entry->key, source_package->key) &&
            text_equal(entry->version, source_package->version)) {
            source_package->number = entry->number;
            source_package->published_subpackages = entry->published_subpackages;
            source_package->changelog = entry->changelog;
        }
        if (source_package->number)
            PUSH(rebuild->project->arena, rebuild->packages, source_package);
        else if (!only.count || strings_have(only, source_package_subject(source_package)))
            return error_set(
                error, ERROR_FAILED,
                "%s has no current %s %s from today's recipes and system packages, so there is "
                "nothing to compare; give the options that it was published with, or "
                "run `hpcbuild rpm` first",
                published_folder(rebuild->project, rebuild->published), source_package->name,
                source_package->version);
    }
    return true;
}

// The run stage gets the published packages to make, and a copy of the plan with the variations.
static bool vary_run(void *context, struct run_input *input, struct error *error)
{
    struct rebuild *rebuild = context;
    struct arena *arena = rebuild->project->arena;
    source_package_list all = {0};
    if (!stack_packages_describe(input->planned, &all, error) ||
        !find_published(rebuild, all, input->planned->options.only, error))
        return false;
    struct stack_plan *varied = NEW(arena, struct stack_plan);
    struct build_root *root = NEW(arena, struct build_root);
    *varied = *input->planned;
    *root = *varied->plan.root;
    varied->plan.root = root;
    STRINGS_ADD(arena, &rebuild->varied, "an empty store at another path",
                text_format(arena, "%d jobs", rebuild->jobs));
    strings_add_all(arena, &rebuild->varied,
                    variations_apply(arena, &varied->plan, root, rebuild->jobs));
    input->planned = varied;
    input->packages = rebuild->packages;
    return true;
}

static bool compare_all(struct verification *verification, const struct plan *plan,
                        source_package_list packages, struct error *error)
{
    struct arena *arena = verification->arena;
    FOR_EACH (package, packages) {
        const char *entry = rpmbuild_entry(arena, plan, *package);
        strings names = rpmbuild_files(arena, entry);
        FOR_EACH (name, names)
            if (!compare_rpm(verification, path_join(arena, entry, *name), error))
                return false;
    }
    return compare_repodata(verification, error);
}

bool verify_rebuild(const struct pipeline *pipeline, struct stack *stack,
                    const struct publish_options *published, struct verification *verification,
                    strings *varied, struct error *error)
{
    const struct project *project = stack->project;
    struct arena *arena = project->arena;
    struct record *record = NEW(arena, struct record);
    if (!published_read(project, published, record, error))
        return false;
    const char *work = text_format(arena, "%s/verify/%s-%016x", project->runtime->home,
                                   project->variant.variant, (unsigned)getpid());
    *verification = (struct verification){
        arena, path_absolute(arena, published_folder(project, published)), record, work, {0}};
    struct rebuild rebuild = {.project = project,
                              .published = published,
                              .record = record,
                              .jobs = run_stage_jobs(&pipeline->run) + 1};
    struct pipeline again = *pipeline;
    again.plan.packaging = true;
    again.plan.other_home = path_join(arena, work, "another home");
    again.run.jobs = rebuild.jobs;
    again.before_run = vary_run;
    again.context = &rebuild;
    if (!tree_remove(work, error) || !pipeline_make_one(&again, stack, NULL, error) ||
        !compare_all(verification, &stack->planned->plan, rebuild.packages, error))
        return false;
    tree_discard(again.plan.other_home);
    rmdir(work); // fails, as it should, if the folder holds RPMs that differ
    *varied = rebuild.varied;
    return true;
}
