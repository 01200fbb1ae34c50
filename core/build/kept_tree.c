#include "build/kept_tree.h"

#include "build/build_log.h"
#include "build/build_tree.h"
#include "build/edit_choice.h"
#include "store/gc.h"
#include "store/gc_guard.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"
#include "util/tree.h"

#include <string.h>
#include <time.h>

static const char *path_in_home(struct arena *arena, const struct plan *plan, const char *tree)
{
    return path_join(arena, plan->trees.in_home, path_name(tree));
}

const char *kept_tree_path(struct arena *arena, const struct plan *plan, const struct build *build)
{
    const char *tree = build_tree_path(arena, plan, build);
    const char *moved = path_in_home(arena, plan, tree);
    return !path_exists(tree) && path_exists(moved) ? moved : tree;
}

static bool save_as_patch(struct arena *arena, const struct tree_record *record, const char *patch,
                          strings *saved, struct error *error)
{
    if (!*patch)
        return true;
    const char *path =
        text_format(arena, "%s/unsaved-%.8s.patch", record->logs, hash_text(arena, patch));
    PUSH(arena, *saved, path);
    return file_write(path, patch, error);
}

// The folder is named by its contents, so that it never replaces an earlier tree's files.
static bool save_as_copies(struct arena *arena, const struct tree_record *record,
                           const char *source, edit_list edits, strings *saved, struct error *error)
{
    strings paths = {0};
    struct buffer contents = {.arena = arena};
    FOR_EACH (edit, edits) {
        if (edit->kind == EDIT_REMOVED)
            continue;
        const char *hash = hash_file(arena, path_join(arena, source, edit->path), error);
        if (!hash)
            return false;
        hash_field(&contents, edit->path, hash);
        PUSH(arena, paths, edit->path);
    }
    if (!paths.count)
        return true;
    const char *hash = hash_text(arena, buffer_text(&contents));
    const char *folder = text_format(arena, "%s/unsaved-%.8s", record->logs, hash);
    PUSH(arena, *saved, folder);
    FOR_EACH (path, paths)
        if (!file_copy(path_join(arena, source, *path), path_join(arena, folder, *path), error))
            return false;
    return true;
}

bool kept_tree_save_edits(const char *tree, const struct progress *progress, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct tree_record record;
    struct tree_edits edits;
    struct edit_choice choice;
    strings saved = {0};
    if (!tree_record_read(arena, tree, &record))
        return true;
    if (!tree_edits_find(arena, &record, &edits, error) ||
        !edit_choice_make(arena, &edits, (strings){0}, false, &choice, error) ||
        !save_as_patch(arena, &record, choice.patch, &saved, error) ||
        !save_as_copies(arena, &record, edits.after, choice.doubtful, &saved, error))
        return error_set(
            error, error->kind,
            "cannot save the edits in %s: %s; remove that folder to go on without them", tree,
            error->text);
    if (saved.count)
        progress_report(progress, PROGRESS_NOTE, "warning",
                        "the tree %s is being removed; its unsaved edits are kept in %s",
                        path_name(tree), strings_join(arena, saved, " and "));
    return true;
}

bool kept_tree_remove(const char *tree, const struct progress *progress, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    // The record goes first, so that a half-removed tree is never opened.
    return kept_tree_save_edits(tree, progress, error) &&
           tree_remove(gc_record_of_tree(arena, tree), error) && tree_remove(tree, error);
}

// Takes the tree's lock, unless a shell or another run has it.
static bool lock_if_free(const struct plan *plan, const char *tree, int *lock)
{
    AUTO_ERROR struct error ignored = {0};
    return !build_tree_is_in_use(plan, tree) &&
           build_tree_lock(plan, tree, NULL, NULL, lock, &ignored);
}

void kept_tree_remove_if_free(const struct plan *plan, const char *tree,
                              const struct progress *progress)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_FD int lock = -1;
    if (lock_if_free(plan, tree, &lock))
        kept_tree_remove(tree, progress, &ignored);
}

// mv keeps the files' times, so make finds its objects up to date.
static const char *move_to_home(struct arena *arena, const struct plan *plan,
                                const struct tree_record *record)
{
    AUTO_ERROR struct error ignored = {0};
    AUTO_FD int lock = -1;
    const char *moved = path_in_home(arena, plan, record->tree);
    if (text_equal(moved, record->tree) || !lock_if_free(plan, moved, &lock) ||
        !kept_tree_remove(moved, NULL, &ignored))
        return record->tree;
    struct process move = {0};
    STRINGS_ADD(arena, &move.arguments, "mv", "--", record->tree, record->folder,
                plan->trees.in_home);
    if (process_output(arena, &move, &ignored))
        return moved;
    if (!path_exists(record->tree))
        return moved;
    kept_tree_remove(moved, NULL, &ignored);
    return record->tree;
}

const char *kept_tree_keep(struct arena *arena, const struct plan *plan,
                           const struct tree_record *record)
{
    // A failure here, as on a full disk, must not hide why the build stopped. `shell` tries again.
    AUTO_ERROR struct error ignored = {0};
    if (!tree_edits_have_baseline(record))
        tree_edits_set_baseline(record, (edit_list){0}, (edit_list){0}, &ignored);
    return plan->trees.move_to_home ? move_to_home(arena, plan, record) : record->tree;
}

static void expire_in(const struct plan *plan, const char *folder, const struct progress *progress)
{
    AUTO_ARENA struct arena *arena = arena_new();
    double limit = (double)time(NULL) - KEPT_TREE_DAYS * 86400.0;
    strings names = folder_names(arena, folder);
    FOR_EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        const char *dash = strrchr(*name, '-');
        bool is_ours = dash && strlen(dash + 1) == TREE_HASH_DIGITS &&
                       strspn(dash + 1, "0123456789abcdef") == TREE_HASH_DIGITS;
        struct stat status;
        if (!is_ours || lstat(path, &status) != 0 || (double)status.st_mtime >= limit)
            continue;
        if (**name != '.')
            kept_tree_remove_if_free(plan, path, progress);
        else if (!gc_is_record_of_a_tree(arena, folder, *name))
            tree_discard(path); // the record of a tree that someone has deleted
    }
}

void kept_trees_expire(const struct plan *plan, const struct progress *progress)
{
    expire_in(plan, plan->scratch, progress);
    if (!text_equal(plan->scratch, plan->trees.in_home))
        expire_in(plan, plan->trees.in_home, progress);
}

void kept_tree_after_success(const struct task_context *context, const struct plan *plan,
                             const struct build *build)
{
    struct arena *arena = context->arena;
    const char *tree = kept_tree_path(arena, plan, build);
    struct tree_record record;
    AUTO_FD int lock = -1;
    AUTO_ERROR struct error ignored = {0};
    if (!path_exists(tree) || !lock_if_free(plan, tree, &lock) ||
        !tree_record_read(arena, tree, &record) || !text_equal(record.key, build->key))
        return;
    if (plan->trees.keep_all)
        kept_tree_keep(arena, plan, &record);
    else
        kept_tree_remove(tree, context->progress, &ignored);
}

bool kept_tree_after_failure(const struct task_context *context, const struct plan *plan,
                             const struct build *build, const char *phase, struct error *error)
{
    struct arena *arena = context->arena;
    AUTO_ERROR struct error ignored = {0};
    AUTO_FD int lock = -1;
    const char *tree = kept_tree_path(arena, plan, build);
    struct tree_record record;
    build_log_add_failure(build->log, phase, error->text);
    error_set(error, error->kind, "%s\n  log:   %s", error->text, build->log);
    if (!path_exists(tree) || !lock_if_free(plan, tree, &lock))
        return false;
    // The store had this build already. A tree of another build would mislead whoever opens it.
    if (!tree_record_read(arena, tree, &record) || !text_equal(record.key, build->key)) {
        kept_tree_remove(tree, context->progress, &ignored);
        return false;
    }
    gc_keep(plan->home, tree);
    return error_set(error, error->kind, "%s\n  tree:  %s", error->text,
                     kept_tree_keep(arena, plan, &record));
}
