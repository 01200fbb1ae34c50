#include "pipeline/gather.h"

#include "fetch/downloads.h"
#include "fetch/url.h"
#include "lock/known_locks.h"
#include "lock/lock_file.h"
#include "pipeline/pipeline.h"
#include "pipeline/project_folder.h"
#include "pipeline/recipe_checkout.h"
#include "pipeline/source_choice.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

struct gatherer {
    struct arena *arena;
    struct fetcher *fetcher;
    struct gathering *result;
    strings missing; // a text for each file that cannot be had
    strings notes;   // each is shown once, however many targets it is about
};

static void note(struct gatherer *gatherer, const char *text)
{
    if (!strings_have(gatherer->notes, text))
        progress_report(gatherer->fetcher->progress, PROGRESS_NOTE, NULL, "%s", text);
    PUSH(gatherer->arena, gatherer->notes, text);
}

// Moves the error of a file that cannot be had to `missing`, so that one run names them all.
static bool defer_if_absent(struct gatherer *gatherer, const char *hint, struct error *error)
{
    if (!gatherer->fetcher->absent)
        return false;
    strings_add_once(gatherer->arena, &gatherer->missing,
                     TEXT_CONCAT(gatherer->arena, error->text, hint));
    error_clear(error);
    return true;
}

static bool copy_source(struct gatherer *gatherer, const char *title,
                        const struct chosen_source *chosen, struct error *error)
{
    struct arena *arena = gatherer->arena;
    if (source_is_used_in_place(chosen->source)) {
        if (!path_below(chosen->path, path_absolute(arena, ".")))
            note(gatherer, text_format(arena,
                                       "%s is built from %s, which is outside the project and is "
                                       "not gathered; the build host needs it at that path",
                                       title, chosen->path));
        return true;
    }
    // Several packages may be built from one archive.
    bool copied = false;
    FOR_EACH (file, gatherer->result->files) {
        if (text_equal(file->digest, chosen->digest) && text_equal(file->title, title))
            return true;
        copied |= text_equal(file->digest, chosen->digest);
    }
    PUSH(arena, gatherer->result->files, {title, chosen->digest});
    if (copied)
        return true;
    const char *copy = path_join(arena, gatherer->result->folder, chosen->digest);
    // A commit's id is no checksum of its pack, so a pack is always copied.
    if (chosen->source->kind == SOURCE_GIT)
        return file_copy(chosen->path, copy, error);
    AUTO_ERROR struct error absent = {0};
    return text_equal(hash_file(arena, copy, &absent), chosen->digest) ||
           (source_check(chosen, error) && file_copy(chosen->path, copy, error));
}

// A later upload may be fetched in place of the locked one, but --locked would refuse it.
static bool copy_if_locked(struct gatherer *gatherer, const char *title,
                           const struct chosen_source *chosen, const char *locked,
                           struct error *error)
{
    if (source_has_digest(chosen->source, locked) && !text_equal(chosen->digest, locked))
        strings_add_once(gatherer->arena, &gatherer->missing,
                         text_format(gatherer->arena,
                                     "the locked upload of %s, %s, is gone; `hpcbuild fetch` locks "
                                     "the one that is left",
                                     title, locked));
    return copy_source(gatherer, title, chosen, error);
}

// A node that was made from a lock's entry has no compiler, and its features are unknown.
static bool is_in_use(struct arena *arena, const struct node *node,
                      const struct second_source *second)
{
    if (!node->compiler)
        return false;
    second_source_list in_use = second_sources_of(arena, node);
    FOR_EACH (used, in_use)
        if (*used == second)
            return true;
    return false;
}

// Features are not tested, since any flavour may be built from this lock.
static bool gather_second_sources(struct gatherer *gatherer, const struct lock *lock,
                                  const struct node *node, struct error *error)
{
    struct arena *arena = gatherer->arena;
    FOR_EACH (second, node->recipe->second_sources) {
        if (!range_contains(second->when.range, node->version) ||
            !spec_fits_target(&second->when, node->target))
            continue;
        const char *locked = lock_second_source(lock, node, second->name);
        const char *title = text_format(arena, "%s %s (%s)", node->id, node->version, second->name);
        bool needed = source_has_digest(&second->source, locked) || is_in_use(arena, node, second);
        struct chosen_source chosen;
        if (second_source_fetch(gatherer->fetcher, node, second, locked, &chosen, error)) {
            if (!copy_if_locked(gatherer, title, &chosen, locked, error))
                return false;
        } else if (!needed && gatherer->fetcher->absent) {
            note(gatherer,
                 text_format(arena, "%s\n  the lock does not name that source, so it is left out",
                             error->text));
            error_clear(error);
        } else if (!defer_if_absent(gatherer, "", error)) {
            return false;
        }
    }
    return true;
}

static bool gather_node(struct gatherer *gatherer, const struct lock *lock, const struct node *node,
                        struct error *error)
{
    struct arena *arena = gatherer->arena;
    const char *title = text_format(arena, "%s %s", node->id, node->version), *hint = "";
    const char *locked = lock_source(lock, node);
    // `update` locks a version alone. With --locked, that version must use its first source.
    if (!locked && text_equal(lock_version(lock, node), node->version)) {
        locked = source_digest(node->release->sources.items);
        if (node->release->sources.count > 1)
            hint = "\n  its fallbacks: not tried, since the lock names none; run `hpcbuild fetch`";
    }
    struct chosen_source chosen;
    bool good = source_fetch(gatherer->fetcher, node, locked, &chosen, error)
                    ? copy_if_locked(gatherer, title, &chosen, locked, error)
                    : defer_if_absent(gatherer, hint, error);
    return good && gather_second_sources(gatherer, lock, node, error);
}

// The lock also has the packages that only a flavour uses, so its entries are taken one by one.
static bool gather_locked_packages(struct gatherer *gatherer, const struct project *project,
                                   struct error *error)
{
    struct arena *arena = gatherer->arena;
    struct request request = {0};
    lock_prefer(project->lock, &request);
    FOR_EACH (entry, request.locked) {
        const char *package = text_slice(arena, entry->name, strcspn(entry->name, ":%@"));
        // An entry stays in the lock after its recipe or its release has gone.
        if (!catalog_has_recipe(project->catalog, package))
            continue;
        struct node node = {
            .identity.package = package, .id = entry->name, .target = &project->target};
        node.recipe = catalog_recipe(project->catalog, package, (struct origin){0}, error);
        if (!node.recipe)
            return false;
        const char *versions[] = {entry->version, lock_kept_version(project->lock, &node)};
        for (size_t i = 0; i < COUNT_OF(versions) && versions[i]; i++) {
            node.version = versions[i];
            node.release = recipe_release(node.recipe, node.version);
            if (node.release && !gather_node(gatherer, project->lock, &node, error))
                return false;
        }
    }
    return true;
}

// The variant may have changed since the lock was written.
static bool gather_resolved_packages(struct gatherer *gatherer, const struct project *project,
                                     struct error *error)
{
    struct graph graph;
    if (!pipeline_resolve(project, &(struct request_options){.gcc_from_lock = true}, &graph, error))
        return error_set(error, error->kind,
                         "%s\nthis is about the target %s-%s of %s; if you no longer build for "
                         "that target, delete its section",
                         error->text, project->target.dist, project->target.arch,
                         lock_path(project->lock));
    FOR_EACH (each, graph.nodes) {
        const struct node *node = *each;
        if (node->external || node->in_base)
            continue;
        if (!node->kept_for && !text_equal(lock_version(project->lock, node), node->version))
            note(gatherer,
                 text_format(gatherer->arena,
                             "%s lacks %s %s for %s-%s; it is gathered, but --locked will "
                             "refuse it until `hpcbuild fetch` has locked it",
                             lock_path(project->lock), node->id, node->version,
                             project->target.dist, project->target.arch));
        if (!gather_node(gatherer, project->lock, node, error))
            return false;
    }
    return true;
}

static bool gather_root(struct gatherer *gatherer, const struct build_root *root,
                        const char *locked, struct error *error)
{
    struct arena *arena = gatherer->arena;
    struct fetcher *fetcher = gatherer->fetcher;
    const char *title = text_format(arena, "the build root %s", root->name);
    const char *digest = root->kind == ROOT_TARBALL ? root->tarball.sha256 : locked;
    const char *path = downloads_path(fetcher, digest);
    // A bootstrapped tarball has no URL of its own, but a mirror or the cache may hold it.
    struct source source = root->kind == ROOT_TARBALL
                               ? root->tarball
                               : (struct source){SOURCE_PATH, path, .sha256 = digest};
    struct source_lookup lookup = {fetcher, root->name, title, .origin = root->origin};
    enum attempt result =
        gc_keep(fetcher->home, path) ? ATTEMPT_DONE : downloads_fill(&lookup, &source, error);
    if (lookup.started)
        progress_report(fetcher->progress, PROGRESS_DONE, root->name,
                        result == ATTEMPT_DONE ? "fetched" : "failed");
    if (result == ATTEMPT_DONE)
        return copy_source(gatherer, title, &(struct chosen_source){&source, digest, .path = path},
                           error);
    if (result == ATTEMPT_MISSED)
        strings_add_once(arena, &gatherer->missing,
                         text_format(arena,
                                     "cannot find the tarball of %s%s\n  name the downloads of the "
                                     "host that made it with --mirror, or make and lock it here "
                                     "with `hpcbuild fetch --sandbox %s`",
                                     title, lookup_misses(&lookup), root->name));
    return result == ATTEMPT_MISSED;
}

static bool gather_roots(struct gatherer *gatherer, const struct project *project,
                         struct error *error)
{
    strings names = catalog_sandbox_names(project->catalog);
    FOR_EACH (name, names) {
        const char *locked = lock_root(project->lock, *name).tarball;
        if (!locked)
            continue;
        const struct build_root *root = catalog_build_root(project->catalog, *name, error);
        if (!root || !gather_root(gatherer, root, locked, error))
            return false;
    }
    return true;
}

static bool gather_recipes(struct gatherer *gatherer, const struct project *project,
                           struct error *error)
{
    struct arena *arena = gatherer->arena;
    FOR_EACH (place, project->options.recipes) {
        const char *mark = url_fragment(*place);
        const char *url = mark ? text_slice(arena, *place, (size_t)(mark - *place)) : *place;
        const char *shown = url_shown(arena, url),
                   *commit = lock_recipes(project->lock, shown).commit;
        if (!commit)
            continue;
        struct source source = {.kind = SOURCE_GIT, .location = url, .commit = commit};
        struct chosen_source chosen = {&source, commit,
                                       .path = downloads_path(gatherer->fetcher, commit)};
        if (!checkout_download(gatherer->fetcher, &source, error) ||
            !copy_source(gatherer, text_format(arena, "the recipes of %s", shown), &chosen, error))
            return false;
    }
    return true;
}

// Points the project and its base at a target of the lock, without opening that target's root.
static void select_target(struct project *project, const char *name)
{
    const char *dash = strrchr(name, '-');
    const char *dist = dash ? text_slice(project->arena, name, (size_t)(dash - name)) : name;
    const char *family = dist_family(dist);
    struct target target = {family ? family : dist, dist, dash ? dash + 1 : "", "/dev/null"};
    const struct target *host = &project->runtime->host;
    if (text_equal(target.dist, host->dist) && text_equal(target.arch, host->arch))
        target = *host;
    for (; project; project = project->base) {
        project->target = project->variant.target = target;
        lock_select(project->lock, &target);
    }
}

static bool gather_project(struct gatherer *gatherer, struct project *project, struct error *error)
{
    struct arena *arena = gatherer->arena;
    const char *path = lock_path(project->lock);
    if (strings_have(gatherer->result->locks, path))
        return true;
    lock_select(project->lock, &(struct target){.dist = "", .arch = ""});
    strings targets = lock_other_targets(project->lock);
    if (!targets.count)
        return error_set(error, ERROR_FAILED,
                         "%s pins nothing yet; write it with `hpcbuild fetch --variant %s`", path,
                         project->variant.variant);
    PUSH(arena, gatherer->result->locks, path);
    // A matrix cell's lock has that cell's versions, which the variant alone would not resolve to.
    bool resolves = project->options.variant && !path_below(path, LOCKS_FOLDER "/matrix");
    FOR_EACH (target, targets) {
        select_target(project, *target);
        if (!gather_locked_packages(gatherer, project, error) ||
            (resolves && !gather_resolved_packages(gatherer, project, error)) ||
            !gather_roots(gatherer, project, error))
            return false;
    }
    return gather_recipes(gatherer, project, error) &&
           (!project->base || gather_project(gatherer, project->base, error) ||
            project_blame_base(project, error));
}

static bool gather_lock(struct gatherer *gatherer, struct runtime *runtime,
                        struct project_options options, struct error *error)
{
    if (!options.variant) {
        json_auto_t *lock = lock_file_read(options.lock, error);
        if (!lock)
            return false;
        const char *owner = text_copy(gatherer->arena, json_text(lock, "variant"));
        options.variant = text_equal(owner, "generic") ? NULL : owner;
    }
    __attribute__((cleanup(project_close))) struct project project = {0};
    return project_open(runtime, &options, &project, error) &&
           gather_project(gatherer, &project, error);
}

bool gather(struct runtime *runtime, const struct project_options *options,
            struct gathering *gathering, struct error *error)
{
    struct arena *arena = runtime->arena;
    struct gatherer gatherer = {arena, &runtime->fetcher, .result = gathering};
    strings locks = {0};
    if (options->variant || options->lock)
        PUSH(arena, locks, options->lock);
    else if (!project_folder_check(arena, error) ||
             !locks_in_folder(arena, LOCKS_FOLDER, &locks, error))
        return false;
    if (!locks.count)
        return error_set(
            error, ERROR_FAILED,
            "this project has no lock; write one with `hpcbuild fetch --variant NAME`");
    FOR_EACH (lock, locks) {
        struct project_options of_lock = *options;
        of_lock.lock = *lock;
        if (!gather_lock(&gatherer, runtime, of_lock, error))
            return false;
    }
    return folder_create(gathering->folder, error) &&
           (!gatherer.missing.count ||
            error_set(error, ERROR_FAILED, "%s\n%s is incomplete; what could be had is there",
                      strings_join(arena, gatherer.missing, "\n"), gathering->folder));
}
