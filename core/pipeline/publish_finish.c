// The end of the publish stage: switches the repository, writes the lock, and fills the cache.
#include "pipeline/publish_stage.h"

#include "cache/cache.h"
#include "pipeline/publish_choice.h"
#include "pipeline/recipe_folders.h"
#include "repository/gate/gate.h"
#include "repository/new_release.h"
#include "repository/overtaking.h"
#include "repository/release_number.h"
#include "repository/sbom.h"
#include "repository/switch.h"
#include "util/file.h"

static void add_sbom_components(const struct publish_stage *publishing, const struct record *record,
                                strings recipes)
{
    const struct project *project = publishing->project;
    FOR_EACH (package, publishing->selected) {
        struct release_details *details = record_current(record, (*package)->name)->details;
        if (!details->component)
            details->component =
                sbom_component(project->arena, *package, &project->target, recipes);
    }
}

static void record_releases_in_lock(const struct publish_stage *publishing,
                                    const struct record *record)
{
    const struct project *project = publishing->project;
    FOR_EACH (package, publishing->selected) {
        const struct record_entry *entry = record_current(record, (*package)->name);
        lock_record_release(project->lock, entry->name, release_for_lock(project->arena, entry));
    }
}

static bool switch_and_report(struct publish_stage *publishing, struct publication *publication,
                              struct error *error)
{
    const struct project *project = publishing->project;
    publishing->report = publishing->change.report;
    strings recipes = recipe_folders_describe(project->runtime, project->catalog);
    FOR_EACH (folder, recipes)
        *folder = sbom_public_address(project->arena, *folder);
    add_sbom_components(publishing, &publication->record, recipes);
    record_releases_in_lock(publishing, &publication->record);
    if (!lock_check_writable(project->lock, error) ||
        !switch_repository(publication, recipes, error))
        return false;
    gate_report_show(&publishing->report, publication->notes,
                     publishing->project->runtime->progress);
    return true;
}

static bool write_extra_files(const struct publish_stage *publishing,
                              const struct publication *publication, struct error *error)
{
    const struct repository *repository = &publishing->repository;
    struct arena *arena = repository->arena;
    const char *lock_copy =
        text_format(arena, "%s/%s.lock", repository->folder, repository->variant);
    return switch_write_extras(publication, publishing->changed, error) &&
           file_update(lock_copy, lock_public_text(arena, publishing->project->lock), error);
}

static bool write_lock(const struct publish_stage *publishing, struct error *error)
{
    record_releases_in_lock(publishing, &publishing->record);
    if (project_write_lock(publishing->project, error))
        return true;
    return publishing->changed && error_set(error, error->kind,
                                            "%s\n%s is published all the same. Mend that, and run "
                                            "the command again to write the lock",
                                            error->text, publishing->repository.shown);
}

bool publish_stage_finish(struct publish_stage *publishing, struct error *error)
{
    struct publication *publication = &publishing->publication;
    if (publishing->changed ? !switch_and_report(publishing, publication, error)
                            : !switch_note_advisories(publication, error))
        return false;
    publishing->record = publication->record;
    overtaking_note_run(&publishing->repository, publish_selected_names(publishing),
                        publishing->started_ms);
    return write_lock(publishing, error) && write_extra_files(publishing, publication, error);
}

void publish_stage_close(struct publish_stage *publishing, bool published)
{
    repository_close(&publishing->repository);
    if (published)
        FOR_EACH (package, publishing->selected)
            cache_push_missing(publishing->project->runtime->cache,
                               publish_store_entry(publishing, *package));
}
