#include "shell/open_tree.h"

#include "build/build_tree.h"
#include "build/compile.h"
#include "build/kept_tree.h"
#include "build/tree_edits.h"
#include "store/gc_guard.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

bool open_tree_source_differs(const struct open_tree *tree)
{
    const struct tree_record *record = &tree->record;
    const struct build *build = tree->build;
    struct tree_record planned = tree_record_new(tree->context.arena, record->tree, build);
    bool differs = !text_equal(record->source, planned.source) ||
                   record->patches.count != build->patches.count;
    for (size_t i = 0; !differs && i < build->patches.count; i++)
        differs = !text_equal(record->patches.items[i], build->patches.items[i]->digest);
    for (size_t i = 0; !differs && i < record->done.count && i < source_step_count(build); i++)
        differs = !text_equal(record->done.items[i],
                              step_hash(tree->context.arena, &build->steps.items[i]));
    return differs;
}

const struct planned_patch *open_tree_failed_patch(const struct open_tree *tree)
{
    const struct build *build = tree->build;
    size_t failed = tree->record.done.count, earlier_patches = 0;
    if (failed >= source_step_count(build) ||
        !text_equal(build->steps.items[failed].phase, "patch"))
        return NULL;
    for (size_t i = 0; i < failed; i++)
        earlier_patches += text_equal(build->steps.items[i].phase, "patch");
    return earlier_patches < build->patches.count ? build->patches.items[earlier_patches] : NULL;
}

bool open_tree_restore_destdir(const struct open_tree *tree, const char *files, struct error *error)
{
    struct arena *arena = tree->context.arena;
    const char *destdir = path_join(arena, tree->record.tree, "stage");
    struct process copy = {0};
    STRINGS_ADD(arena, &copy.arguments, "cp", "-R", "-P", "-T", "--preserve=mode,links", "--",
                files, destdir);
    return process_output(arena, &copy, error) &&
           (!tree->plan->isolated || sandbox_lend(tree->plan->root, destdir, error));
}

// A patch that does not apply is no error here, since mending it is a reason to open the tree.
static bool make_fresh(struct open_tree *tree, const char *path, struct error *error)
{
    struct arena *arena = tree->context.arena;
    const struct progress *progress = tree->context.progress;
    tree->record = tree_record_new(arena, path, tree->build);
    struct build trial = *tree->build;
    trial.log = path_join(arena, tree->record.folder, "patches.log");
    if (!kept_tree_remove(path, progress, error) ||
        !build_tree_create(arena, tree->plan, tree->build, path, error) ||
        !tree_record_write(&tree->record, error))
        return false;
    struct task_context silent = {.arena = arena, .subject = tree->context.subject};
    AUTO_ERROR struct error failure = {0};
    if (!compile_steps(&silent, tree->plan, &trial, &tree->record, source_step_count(&trial),
                       &failure))
        progress_report(progress, PROGRESS_NOTE, "warning", "%s", failure.text);
    return true;
}

// When a build's steps succeed, what they installed moves to the store.
static bool restore_result(const struct open_tree *tree, struct error *error)
{
    struct arena *arena = tree->context.arena;
    const char *destdir = path_join(arena, tree->record.tree, "stage");
    const char *stored = path_join(arena, tree->record.entry, path_name(tree->build->tree));
    if (folder_names(arena, destdir).count)
        return true;
    if (!tree_remove(destdir, error))
        return false;
    if (gc_keep(tree->plan->home, tree->record.entry))
        return open_tree_restore_destdir(tree, stored, error);
    // With the prefix's folder in place, a `make install` in the shell shows at $PREFIX at once.
    // That cannot work for /usr, whose files are merged when the sandbox starts.
    const char *prefix = tree->build->node->layout.prefix;
    const char *folder =
        text_equal(prefix, SYSTEM_PREFIX) ? destdir : text_format(arena, "%s%s", destdir, prefix);
    return folder_create(folder, error) &&
           (!tree->plan->isolated || sandbox_lend(tree->plan->root, destdir, error));
}

static const char *describe(const struct open_tree *tree, bool kept)
{
    if (!kept && path_exists(tree->build->entry))
        return "a fresh tree with no objects; the stored build is at $PREFIX";
    if (!kept)
        return "a fresh tree";
    if (text_equal(tree->record.key, tree->build->key))
        return "the tree as it was left";
    return "the tree as it was left, though the recipe or a dependency has changed since; "
           "--fresh replaces it";
}

bool open_tree_begin(struct open_tree *tree, bool fresh, struct error *error)
{
    struct arena *arena = tree->context.arena;
    const struct plan *plan = tree->plan;
    const char *name = tree->context.subject, *path = kept_tree_path(arena, plan, tree->build);
    tree->lock = -1;
    if (build_tree_is_in_use(plan, path))
        progress_report(tree->context.progress, PROGRESS_NOTE, name,
                        "waiting for the shell or the build that is using the tree");
    if (!build_tree_lock(plan, path, NULL, name, &tree->lock, error))
        return false;
    bool kept = !fresh && gc_keep(plan->home, path) && tree_record_read(arena, path, &tree->record);
    // `verify` builds as another user.
    if (kept && plan->isolated && !sandbox_lend(plan->root, path, error))
        return false;
    if ((!kept && !make_fresh(tree, path, error)) || !restore_result(tree, error))
        return false;
    progress_report(tree->context.progress, PROGRESS_REMARK, name, "/build is %s, %s", path,
                    describe(tree, kept));
    return tree_edits_have_baseline(&tree->record) ||
           tree_edits_set_baseline(&tree->record, (edit_list){0}, (edit_list){0}, error);
}

void open_tree_close(struct open_tree *tree)
{
    if (tree->record.tree)
        gc_keep(tree->plan->home, tree->record.tree);
    fd_cleanup(&tree->lock);
}
