#include "pipeline/publish_stage.h"

#include "build/package_tasks.h"
#include "cache/cache.h"
#include "diff/release_notes.h"
#include "fetch/url.h"
#include "package/package.h"
#include "pipeline/published_base.h"
#include "pipeline/recipe_folders.h"
#include "repository/beside.h"
#include "repository/gate/gate.h"
#include "repository/index.h"
#include "repository/inherited_advisories.h"
#include "repository/later_advisories.h"
#include "repository/new_release.h"
#include "repository/overtaking.h"
#include "repository/package_selection.h"
#include "repository/release_number.h"
#include "repository/sbom.h"
#include "repository/switch.h"
#include "repository/updateinfo.h"
#include "rpm/rpmbuild.h"
#include "util/file.h"
#include "util/path.h"

#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static const char *store_entry_of(const struct publish_stage *publishing,
                                  const struct source_package *package)
{
    const struct stack_plan *planned = map_get(&publishing->packages.plans, package->name);
    return rpmbuild_entry(publishing->project->arena, &planned->plan, package);
}

static bool is_unchanged(const struct publish_stage *publishing,
                         const struct source_package *package)
{
    return release_in_record(publishing->repository.record, package);
}

static strings selected_names(const struct publish_stage *publishing)
{
    strings names = {0};
    FOR_EACH (package, publishing->selected)
        PUSH(publishing->project->arena, names, (*package)->name);
    return names;
}

// The names of the packages that this run adds, replaces or drops.
static strings changing_names(const struct publish_stage *publishing)
{
    strings names = {0};
    FOR_EACH (package, publishing->selected)
        if (!is_unchanged(publishing, *package))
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

// A new number comes with a new entry in the changelog.
static bool choose_number(struct publish_stage *publishing, struct source_package *package,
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

static bool check_foreign_signature(struct publish_stage *publishing, struct error *error)
{
    return publishing->key || !repository_is_signed_elsewhere(&publishing->repository) ||
           error_set(
               error, ERROR_FAILED,
               "someone else has signed the index of %s, and a new index would not match that "
               "signature\nWay out: add --sign KEY; or delete " INDEX_SIGNATURE_PLACE ", and "
               "have the repository signed again after this run",
               publishing->repository.shown);
}

// Reads the repository, and chooses the packages and their numbers.
static bool choose_packages(struct publish_stage *publishing, struct error *error)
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
        if (!choose_number(publishing, *package, false, error))
            return false;
    return check_drops(publishing, error);
}

static bool decide(struct publish_stage *publishing, struct error *error)
{
    return choose_packages(publishing, error) && check_signer(publishing, error) &&
           overtaking_check(&publishing->repository, changing_names(publishing),
                            publishing->publications_seen, publishing->started_ms, error);
}

// A package that has moved to the base under its own name is no longer this repository's.
static void retire_moved_to_base(const struct publish_stage *publishing,
                                 struct publication *publication)
{
    struct arena *arena = publishing->project->arena;
    FOR_EACH (node, publishing->described.items[0].planned->plan.graph->nodes) {
        bool shipped_by_base = (*node)->in_base && !(*node)->external;
        struct record_entry *entry =
            shipped_by_base ? record_current(&publication->record, (*node)->rpm_name) : NULL;
        if (!entry)
            continue;
        publication_retire(publication, entry);
        PUSH(arena, publication->notes,
             text_format(arena, "%s now comes from the base %s", entry->name,
                         publication->record.base));
    }
}

// --only plans just the packages that it needs, so the names of the others come from the graphs.
static strings names_left_out(const struct publish_stage *publishing, strings published)
{
    struct arena *arena = publishing->project->arena;
    strings names = {0}, left_out = {0};
    FOR_EACH (package, publishing->packages.all)
        PUSH(arena, names, (*package)->name);
    FOR_EACH (plan, publishing->described)
        FOR_EACH (node, plan->planned->plan.graph->nodes)
            if (!(*node)->external && !(*node)->identity.build_only && !(*node)->in_base)
                PUSH(arena, names, (*node)->rpm_name);
    FOR_EACH (name, names)
        if (!strings_have(published, *name))
            strings_add_once(arena, &left_out, *name);
    return left_out;
}

// Tells of each package that the stack package brought to the nodes, and that no run will now
// renew.
static void note_left_behind(const struct publish_stage *publishing,
                             struct publication *publication)
{
    struct arena *arena = publishing->project->arena;
    FOR_EACH (package, publishing->selected) {
        const struct record_entry *earlier =
            (*package)->kind == PACKAGE_META
                ? record_current(publishing->repository.record, (*package)->name)
                : NULL;
        if (!earlier)
            continue;
        strings in_stack = names_left_out(publishing, (strings){0});
        FOR_EACH (entry, publication->record.packages)
            if (entry->current && !strings_have(in_stack, entry->name) &&
                strings_have(earlier->details->features, whole_capability(arena, entry->name)))
                PUSH(arena, publication->notes,
                     text_format(arena,
                                 "%s has left the stack, and gets no more fixes; it stays in the "
                                 "repository until `rpm --drop %s`, and on nodes until removed",
                                 entry->name, entry->name));
    }
}

static bool settle(struct publish_stage *publishing, struct publication *publication,
                   struct error *error)
{
    publication->record.base = publishing->project->variant.builds_on;
    retire_moved_to_base(publishing, publication);
    FOR_EACH (name, publishing->options->drop)
        publication_drop(publication, *name);
    if (publication->added.count && !repository_load_current(&publishing->repository, error))
        return false;
    publication_settle(publication, selected_names(publishing), publishing->options->keep);
    note_left_behind(publishing, publication);
    return true;
}

static bool make_gate_request(struct publish_stage *publishing, struct publication *publication,
                              struct gated_change *change, struct error *error)
{
    *change = (struct gated_change){.repository = &publishing->repository};
    struct gate_request *request = &change->request;
    const struct project *project = publishing->project;
    const struct repository *repository = &publishing->repository;
    *request = (struct gate_request){.shown = repository->shown,
                                     .arch = project->target.arch,
                                     .before = repository->record,
                                     .after = &publication->record,
                                     .fetcher = repository->fetcher};
    request->published = selected_names(publishing);
    request->left_out = names_left_out(publishing, request->published);
    FOR_EACH (class, project->variant.classes)
        PUSH(project->arena, request->classes, *class);
    return publication_load_details(publication, error) &&
           published_add_neighbours(repository, request, error);
}

// The publication as far as it is known before the builds.
static bool foresee_publication(struct publish_stage *publishing, struct publication *publication,
                                struct error *error)
{
    const struct project *project = publishing->project;
    *publication = publication_begin(&publishing->repository);
    FOR_EACH (package, publishing->selected)
        if (!is_unchanged(publishing, *package))
            publication_add(
                publication,
                new_release_foresee(project->arena, *package, &project->variant, &project->target),
                NULL);
    return settle(publishing, publication, error);
}

static bool foresee_gate(struct publish_stage *publishing, struct publication *publication,
                         strings moving, struct error *error)
{
    struct gated_change change;
    return make_gate_request(publishing, publication, &change, error) &&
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
        !decide(publishing, error) || !check_writable(repository, error))
        return false;
    if (base && !strings_have(moving, base) && !publish_stage_check_base(publishing, NULL, error))
        return false;
    publishing->publications_seen = repository->record->publications.count;
    return !changing_names(publishing).count ||
           (lock_check_variant(project->lock, error) && lock_check_writable(project->lock, error) &&
            check_foreign_signature(publishing, error) &&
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
        (!changing_names(publishing).count ||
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
                   choose_packages(publishing, error) &&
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
                            store_entry_of(publishing, package), entry, error);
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
    const char *folder = store_entry_of(publishing, package);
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
            if (!choose_number(publishing, *package, true, error))
                return false;
        }
        waiting = rebuilt;
    }
    return true;
}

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

static bool note_later_advisories(const struct publish_stage *publishing,
                                  struct publication *publication, struct error *error)
{
    const struct project *project = publishing->project;
    strings selected = selected_names(publishing);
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
    if (!decide(publishing, error))
        return false;
    struct publication *publication = &publishing->publication;
    *publication = publication_begin(&publishing->repository);
    publication_set_key(publication, publishing->key);
    // A new index must not list a damaged RPM. An idle run checks only sizes, to stay quick.
    bool thorough = changing_names(publishing).count || switch_is_needed(publication);
    if (!publication_find_files(publication, thorough, error) ||
        !add_packages(publishing, publication, run, error) ||
        !settle(publishing, publication, error) ||
        !note_later_advisories(publishing, publication, error))
        return false;
    publishing->changed = switch_is_needed(publication);
    return !publishing->changed ||
           (check_foreign_signature(publishing, error) &&
            make_gate_request(publishing, publication, &publishing->change, error));
}

bool publish_stage_finish(struct publish_stage *publishing, struct error *error)
{
    struct publication *publication = &publishing->publication;
    if (publishing->changed ? !switch_and_report(publishing, publication, error)
                            : !switch_note_advisories(publication, error))
        return false;
    publishing->record = publication->record;
    overtaking_note_run(&publishing->repository, selected_names(publishing),
                        publishing->started_ms);
    return write_lock(publishing, error) && write_extra_files(publishing, publication, error);
}

void publish_stage_close(struct publish_stage *publishing, bool published)
{
    repository_close(&publishing->repository);
    if (published)
        FOR_EACH (package, publishing->selected)
            cache_push_missing(publishing->project->runtime->cache,
                               store_entry_of(publishing, *package));
}
