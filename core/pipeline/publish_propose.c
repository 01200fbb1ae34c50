// The publish stage after the builds: puts the new RPMs and advisories into a publication.
#include "pipeline/publish_stage.h"

#include "build/package_tasks.h"
#include "pipeline/publish_choice.h"
#include "pipeline/publish_settle.h"
#include "repository/inherited_advisories.h"
#include "repository/later_advisories.h"
#include "repository/new_release.h"
#include "repository/release_number.h"
#include "repository/switch.h"
#include "repository/updateinfo.h"

// Makes the RPMs that the store lacks, which are those whose number has changed since the builds.
static bool make_rpms(const struct publish_stage *publishing, const struct run_options *run,
                      struct error *error)
{
    struct task_graph task_graph = {.arena = publishing->project->arena};
    FOR_EACH (plan, publishing->described)
        package_tasks(&task_graph, &plan->planned->plan, NULL,
                      publish_stage_packages(publishing, plan->planned));
    return run_stage_execute(publishing->project->runtime, &task_graph, run, error);
}

static bool read_release(const struct publish_stage *publishing,
                         const struct source_package *package, struct record_entry *entry,
                         struct error *error)
{
    const struct project *project = publishing->project;
    return new_release_read(project->arena, package, &project->variant, &project->target,
                            publish_store_entry(publishing, package), entry, error);
}

// Whether the lock says that other RPMs were published under this release's file names.
static bool differs_from_lock(const struct publish_stage *publishing,
                              const struct record_entry *entry)
{
    struct locked_release locked = lock_release(publishing->project->lock, entry->name);
    return locked.digest && locked.number == entry->number &&
           text_equal(locked.version, entry->version) &&
           !text_equal(locked.digest, release_for_lock(publishing->project->arena, entry).digest);
}

// Adds the package, or keeps the release that the repository has. If that release is lost and
// this build gave other bytes, the package goes into `rebuilt` instead.
static bool add_package(struct publish_stage *publishing, struct publication *publication,
                        struct source_package *package, source_package_list *rebuilt,
                        struct error *error)
{
    const char *folder = publish_store_entry(publishing, package);
    struct record_entry entry, *present = release_in_record(&publication->record, package);
    if (!present && !read_release(publishing, package, &entry, error))
        return false;
    if (present ? !publication_restore(publication, present, folder)
                : differs_from_lock(publishing, &entry))
        PUSH(publishing->project->arena, *rebuilt, package);
    else if (!present)
        publication_add(publication, entry, folder);
    return true;
}

static bool add_packages(struct publish_stage *publishing, struct publication *publication,
                         const struct run_options *run, struct error *error)
{
    for (source_package_list waiting = publishing->selected; waiting.count;) {
        source_package_list rebuilt = {0};
        if (!make_rpms(publishing, run, error))
            return false;
        FOR_EACH (package, waiting)
            if (!add_package(publishing, publication, *package, &rebuilt, error))
                return false;
        FOR_EACH (package, rebuilt) {
            PUSH(publishing->project->arena, publication->notes,
                 text_format(publishing->project->arena,
                             "%s was rebuilt with other bytes than it was published with, so its "
                             "release rises",
                             (*package)->name));
            if (!publish_choose_number(publishing, *package, true, error))
                return false;
        }
        waiting = rebuilt;
    }
    return true;
}

static bool note_later_advisories(const struct publish_stage *publishing,
                                  struct publication *publication, struct error *error)
{
    const struct project *project = publishing->project;
    strings selected = publish_selected_names(publishing);
    FOR_EACH (plan, publishing->described)
        FOR_EACH (each, plan->planned->plan.graph->nodes) {
            const struct node *node = *each;
            if (node->external || node->identity.build_only || node->in_base)
                continue;
            if (!later_advisories_note(publication, node, &project->variant, error))
                return false;
            inherited_advisories_note(publication, node, project->lock,
                                      strings_have(selected, node->rpm_name));
        }
    publication_note_partial_fixes(publication, selected);
    if (!publication->added.count && !publication->dropped.count &&
        updateinfo_differs(publishing->repository.record, &publication->record))
        publication->action = "renewed updateinfo.xml";
    return true;
}

static void keep_plans(struct publish_stage *publishing, stack_plans plans)
{
    described_plans kept = {0};
    FOR_EACH (plan, publishing->described)
        FOR_EACH (planned, plans)
            if (plan->planned == *planned)
                PUSH(publishing->project->arena, kept, *plan);
    publishing->described = kept;
}

bool publish_stage_propose(struct publish_stage *publishing, stack_plans plans,
                           const struct run_options *run, struct error *error)
{
    keep_plans(publishing, plans);
    if (!publish_decide(publishing, error))
        return false;
    struct publication *publication = &publishing->publication;
    *publication = publication_begin(&publishing->repository);
    publication_set_key(publication, publishing->key);
    // A new index must not list a damaged RPM. An idle run checks only sizes, to stay quick.
    bool thorough = publish_changing_names(publishing).count || switch_is_needed(publication);
    if (!publication_find_files(publication, thorough, error) ||
        !add_packages(publishing, publication, run, error) ||
        !publish_settle(publishing, publication, error) ||
        !note_later_advisories(publishing, publication, error))
        return false;
    publishing->changed = switch_is_needed(publication);
    return !publishing->changed ||
           (publish_check_foreign_signature(publishing, error) &&
            publish_make_gate_request(publishing, publication, &publishing->change, error));
}
