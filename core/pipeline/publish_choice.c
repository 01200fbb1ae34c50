#include "pipeline/publish_choice.h"

#include "diff/release_notes.h"
#include "repository/index.h"
#include "repository/overtaking.h"
#include "repository/package_selection.h"
#include "repository/release_number.h"
#include "repository/switch.h"
#include "rpm/rpmbuild.h"

#include <stdlib.h>

const char *publish_store_entry(const struct publish_stage *publishing,
                                const struct source_package *package)
{
    const struct stack_plan *planned = map_get(&publishing->packages.plans, package->name);
    return rpmbuild_entry(publishing->project->arena, &planned->plan, package);
}

bool publish_is_unchanged(const struct publish_stage *publishing,
                          const struct source_package *package)
{
    return release_in_record(publishing->repository.record, package);
}

strings publish_selected_names(const struct publish_stage *publishing)
{
    strings names = {0};
    FOR_EACH (package, publishing->selected)
        PUSH(publishing->project->arena, names, (*package)->name);
    return names;
}

strings publish_changing_names(const struct publish_stage *publishing)
{
    strings names = {0};
    FOR_EACH (package, publishing->selected)
        if (!publish_is_unchanged(publishing, *package))
            PUSH(publishing->project->arena, names, (*package)->name);
    FOR_EACH (name, publishing->options->drop)
        if (record_current(publishing->repository.record, *name))
            PUSH(publishing->project->arena, names, *name);
    return names;
}

static long long time_for_changelog(const struct publish_stage *publishing)
{
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    long long seconds = fixed ? strtoll(fixed, NULL, 10) : 0;
    return seconds > 0 ? seconds : publishing->started_ms / 1000;
}

bool publish_choose_number(struct publish_stage *publishing, struct source_package *package,
                           bool fresh, struct error *error)
{
    const struct project *project = publishing->project;
    struct repository *repository = &publishing->repository;
    struct locked_release locked = lock_release(project->lock, package->name);
    if (!release_number_choose(project->arena, repository->record, locked, fresh, package))
        return true;
    const struct request *variant = &project->variant;
    return release_notes_write(repository, locked, variant, &project->target,
                               time_for_changelog(publishing), package, error);
}

static bool check_drops(const struct publish_stage *publishing, struct error *error)
{
    struct arena *arena = publishing->project->arena;
    const struct publish_options *options = publishing->options;
    if (!options->drop.count)
        return true;
    strings names = {0};
    FOR_EACH (entry, publishing->repository.record->packages)
        strings_add_once(arena, &names, entry->name);
    FOR_EACH (name, options->drop)
        if (!strings_have(names, *name) && !options->in_matrix)
            return error_set(error, ERROR_INPUT, "--drop %s: the repository has no such package%s",
                             *name, text_did_you_mean(arena, *name, names));
    FOR_EACH (package, publishing->selected)
        if (strings_have(options->drop, (*package)->name))
            return error_set(error, ERROR_INPUT,
                             "--drop %s: this run publishes it; to keep only its newest release, "
                             "use --keep 1",
                             (*package)->name);
    return true;
}

static bool check_signer(const struct publish_stage *publishing, struct error *error)
{
    const struct repository *repository = &publishing->repository;
    const char *signer = repository->record->signer;
    bool is_own = repository->record == &repository->own.record;
    return publishing->key || !signer ||
           error_set(error, ERROR_INPUT,
                     "%s is signed, and nodes would refuse unsigned additions; add --sign %s. To "
                     "keep the key off this host, build into an unsigned repository, and `hpcbuild "
                     "promote --key` from there",
                     is_own ? repository->shown : "the --previous repository", signer);
}

bool publish_check_foreign_signature(struct publish_stage *publishing, struct error *error)
{
    return publishing->key || !repository_is_signed_elsewhere(&publishing->repository) ||
           error_set(
               error, ERROR_FAILED,
               "someone else has signed the index of %s, and a new index would not match that "
               "signature\nWay out: add --sign KEY; or delete " INDEX_SIGNATURE_PLACE ", and "
               "have the repository signed again after this run",
               publishing->repository.shown);
}

bool publish_choose_packages(struct publish_stage *publishing, struct error *error)
{
    described_plans plans = publishing->described;
    struct repository *repository = &publishing->repository;
    strings only = plans.items[0].planned->options.only;
    if (!repository_read(repository, error) ||
        !stack_packages_gather(repository, plans, &publishing->packages, error) ||
        !package_selection_make(repository, only, publishing->packages.all, &publishing->selected,
                                error))
        return false;
    if (!publishing->selected.count)
        return error_set(error, ERROR_INPUT,
                         "there is nothing to package: all that was asked for is external");
    FOR_EACH (package, publishing->selected)
        if (!publish_choose_number(publishing, *package, false, error))
            return false;
    return check_drops(publishing, error);
}

bool publish_decide(struct publish_stage *publishing, struct error *error)
{
    return publish_choose_packages(publishing, error) && check_signer(publishing, error) &&
           overtaking_check(&publishing->repository, publish_changing_names(publishing),
                            publishing->publications_seen, publishing->started_ms, error);
}
