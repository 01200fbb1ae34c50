#include "shell/save_patch.h"

#include "build/build_tree.h"
#include "build/compile.h"
#include "build/edit_choice.h"
#include "build/kept_tree.h"
#include "shell/patch_word.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct saving {
    struct arena *arena;
    const struct stack *stack;
    struct open_tree *tree;
    const char *name;
    struct edit_choice choice;
    struct build build; // as the changed project plans it
};

bool patch_request_check(const struct patch_request *request, struct error *error)
{
    if (!request->name)
        return !request->files.count || error_set(error, ERROR_INPUT, "--file needs --save-patch");
    return (text_is_word(request->name, "._+-") && *request->name != '.') ||
           error_set(error, ERROR_INPUT,
                     "--save-patch takes a name of letters, digits and ._+-, not '%s'; hpcbuild "
                     "chooses the folder",
                     request->name);
}

// Unpacks the source into a folder of the tree's record, and runs the first `count` steps there.
// `trial` tells how far they came.
static bool prepare_source(const struct open_tree *tree, const struct plan *plan,
                           const struct build *build, size_t count, struct tree_record *trial,
                           struct error *error)
{
    struct arena *arena = tree->context.arena;
    struct task_context silent = {.arena = arena, .subject = tree->context.subject};
    struct build logged = *build;
    logged.log = path_join(arena, tree->record.folder, "patches.log");
    *trial = tree_record_new(arena, path_join(arena, tree->record.folder, "fresh"), build);
    return build_tree_create(arena, plan, build, trial->tree, error) &&
           compile_steps(&silent, plan, &logged, trial, count, error);
}

static size_t place_among_patches(const struct build *build, const char *path)
{
    size_t place = 0;
    while (place < build->patches.count && !path_is_same(build->patches.items[place]->path, path))
        place++;
    return place;
}

static const struct stack_plan *plan_again(const struct stack *stack, struct project *project,
                                           struct error *error)
{
    struct graph *graph = NEW(stack->project->arena, struct graph);
    return project_open(stack->project->runtime, &stack->project->options, project, error) &&
                   pipeline_resolve(project, &stack->request, graph, error)
               ? pipeline_plan(project, graph, &stack->planned->options, error)
               : NULL;
}

// Reads the project again, as the next build will, and applies the patches to a fresh source. A
// mended patch is the last that has to apply, since later patches may need mending too.
static bool check_project(struct saving *saving, const char *patch_file, bool mended,
                          struct error *error)
{
    struct arena *arena = saving->arena;
    const struct open_tree *tree = saving->tree;
    __attribute__((cleanup(project_close))) struct project project = {0};
    const struct stack_plan *planned = plan_again(saving->stack, &project, error);
    const struct node *node =
        planned ? stack_node(arena, planned->plan.graph, tree->build->node->id, error) : NULL;
    if (!node)
        return false;
    const struct build *build = planned->plan.builds[node->index];
    if (!mended && place_among_patches(build, patch_file) == build->patches.count)
        return error_set(error, ERROR_FAILED,
                         "a recipe folder that is searched earlier hides that file");
    size_t count = mended ? tree->record.done.count + 1 : source_step_count(build);
    struct tree_record trial;
    bool applies = prepare_source(tree, &planned->plan, build, count, &trial, error);
    tree_discard(trial.tree);
    tree_discard(trial.folder);
    saving->build = *build;
    return applies;
}

// Writes through a link, and keeps the mode, as an editor would. A NULL text removes the file.
static bool replace_file(const char *path, const char *text, struct error *error)
{
    char real[PATH_MAX];
    struct stat status;
    if (!text)
        return unlink(path) == 0 || error_errno(error, "cannot remove %s", path);
    if (!realpath(path, real) || stat(real, &status) != 0)
        return file_write(path, text, error);
    return file_write(real, text, error) && (chmod(real, status.st_mode & 0777) == 0 ||
                                             error_errno(error, "cannot set the mode of %s", path));
}

static bool try_place(struct saving *saving, const struct patch_place *place, struct error *error)
{
    if (file_write(place->patch_file, saving->choice.patch, error) &&
        replace_file(place->lua_file, place->new_text, error) &&
        check_project(saving, place->patch_file, false, error))
        return true;
    AUTO_ERROR struct error ignored = {0};
    replace_file(place->lua_file, place->old_text, &ignored);
    unlink(place->patch_file);
    rmdir(path_parent(saving->arena, place->patch_file)); // fails unless the folder is empty
    return false;
}

// The tree now matches the recipe, so a retry can go on in it, and the next patch has only new
// edits.
static bool update_tree(const struct saving *saving, struct error *error)
{
    struct arena *arena = saving->arena;
    struct tree_record *record = &saving->tree->record;
    const struct build *old = saving->tree->build, *new = &saving->build;
    struct tree_record next = tree_record_new(arena, record->tree, new);
    // A tree that lacks other changes to the source must still refuse a retry.
    if (open_tree_source_differs(saving->tree))
        next.source = "outdated";
    size_t old_count = source_step_count(old), new_count = source_step_count(new);
    for (size_t i = 0; i < new_count; i++)
        PUSH(arena, next.done, step_hash(arena, &new->steps.items[i]));
    for (size_t i = old_count; i < record->done.count; i++)
        PUSH(arena, next.done, record->done.items[i]);
    next.before_install = record->before_install + new_count - old_count;
    next.environment = record->environment;
    next.entry = record->entry;
    next.saved_edits = true;
    *record = next;
    return tree_record_write(record, error) &&
           tree_edits_set_baseline(record, saving->choice.left_out, saving->choice.chosen, error);
}

static bool add_patch(struct saving *saving, struct saved_patch *saved, struct error *error)
{
    struct arena *arena = saving->arena;
    patch_places places = {0};
    if (!patch_places_list(saving->stack->project, saving->tree->build->node, saving->name, &places,
                           error))
        return false;
    FOR_EACH (place, places)
        if (path_exists(place->patch_file))
            return error_set(error, ERROR_INPUT, "%s exists; give --save-patch another name",
                             place->patch_file);
    struct buffer faults = {.arena = arena};
    FOR_EACH (place, places) {
        AUTO_ERROR struct error fault = {0};
        if (try_place(saving, place, &fault)) {
            saved->path = place->patch_file;
            saved->declared_in = place->lua_file;
            return update_tree(saving, error);
        }
        buffer_add(&faults, "\nwith the patch in %s: %s", place->lua_file, fault.text);
    }
    return error_set(
        error, ERROR_FAILED,
        "the edits would not work as a patch, so the project is unchanged. A file that "
        "a step rewrites may differ from the source's; --file chooses the files.%s",
        buffer_text(&faults));
}

// The text before a patch's first file tells what the patch is for.
static const char *description_of(struct arena *arena, const char *patch)
{
    const char *line = patch;
    while (*line && !text_starts(line, "diff ") && !text_starts(line, "--- ") &&
           !text_starts(line, "Index: ")) {
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return text_slice(arena, patch, (size_t)(line - patch));
}

// Nothing was compiled in the tree, so it is dropped. The next tree gets the later patches too.
static bool replace_patch(struct saving *saving, const char *path, struct saved_patch *saved,
                          struct error *error)
{
    struct arena *arena = saving->arena;
    const struct tree_record *record = &saving->tree->record;
    const char *old = file_read(arena, path, NULL, error);
    if (!old)
        return false;
    const char *new = text_format(arena, "%s%s", description_of(arena, old), saving->choice.patch);
    if (!replace_file(path, new, error) || !check_project(saving, path, true, error)) {
        AUTO_ERROR struct error ignored = {0};
        replace_file(path, old, &ignored);
        return error_set(error, error->kind,
                         "%s is unchanged, since its new text would not work: %s", path,
                         error->text);
    }
    saved->path = path;
    saved->backup = text_format(arena, "%s.orig", path);
    if (!file_write(saved->backup, old, error))
        return false;
    if (saving->choice.doubtful.count &&
        !kept_tree_save_edits(record->tree, saving->tree->context.progress, error))
        return false;
    return tree_remove(record->folder, error) && tree_remove(record->tree, error);
}

// A patch that only has the hunks which applied would lose the others in silence.
static bool check_rejects(const struct saving *saving, const struct tree_edits *against_source,
                          struct error *error)
{
    struct tree_edits by_hand;
    if (!tree_edits_find(saving->arena, &saving->tree->record, &by_hand, error))
        return false;
    FOR_EACH (reject, against_source->list) {
        if (reject->kind != EDIT_NEW || !text_ends(reject->path, ".rej"))
            continue;
        const char *file =
            text_slice(saving->arena, reject->path, strlen(reject->path) - strlen(".rej"));
        bool edited = false;
        FOR_EACH (edit, by_hand.list)
            edited |= text_equal(edit->path, file);
        if (!edited)
            return error_set(error, ERROR_FAILED,
                             "%s has hunks that did not apply; make those changes in %s, or remove "
                             "the .rej file to drop them",
                             reject->path, file);
    }
    return by_hand.list.count ||
           error_set(error, ERROR_FAILED, "the tree has no edit; make the patch's changes in it");
}

static bool check_replaceable(const struct saving *saving, const char *path, struct error *error)
{
    if (!project_may_edit(saving->stack->project, path))
        return error_set(error, ERROR_FAILED,
                         "%s did not apply, and is not the project's own file; copy the recipe and "
                         "its patches into ./recipes to mend it",
                         path);
    return text_equal(path_name(path), saving->name) ||
           error_set(error, ERROR_INPUT,
                     "%s did not apply, so no patch can follow it; to replace it with the tree's "
                     "changes, write --save-patch %s",
                     path, text_shell_word(saving->arena, path_name(path)));
}

// After a failed patch, the edits are all that differs from the source before that patch.
static bool find_edits(const struct saving *saving, const struct planned_patch *failed,
                       struct tree_edits *edits, struct error *error)
{
    const struct open_tree *tree = saving->tree;
    if (!failed)
        return tree_edits_find(saving->arena, &tree->record, edits, error);
    struct tree_record before;
    bool found =
        check_replaceable(saving, failed->path, error) &&
        prepare_source(tree, tree->plan, tree->build, tree->record.done.count, &before, error) &&
        tree_edits_compare(saving->arena, &tree->record,
                           path_join(saving->arena, before.tree, "source"), edits, error) &&
        check_rejects(saving, edits, error);
    FOR_EACH (patch, tree->build->node->recipe->patches)
        if (text_equal(patch->path, failed->path))
            edits->strip = patch->strip;
    return found;
}

bool save_patch(const struct stack *stack, struct open_tree *tree,
                const struct patch_request *request, struct saved_patch *saved, struct error *error)
{
    struct arena *arena = tree->context.arena;
    struct saving saving = {.arena = arena, .stack = stack, .tree = tree, .name = request->name};
    bool source_differs = open_tree_source_differs(tree);
    const struct planned_patch *failed = source_differs ? NULL : open_tree_failed_patch(tree);
    bool names_failed = failed && text_equal(path_name(failed->path), saving.name);
    if (!names_failed && !text_ends(saving.name, ".patch") && !text_ends(saving.name, ".diff"))
        saving.name = text_format(arena, "%s.patch", saving.name);
    struct tree_edits edits;
    if (!find_edits(&saving, failed, &edits, error) ||
        !edit_choice_make(arena, &edits, request->files, failed, &saving.choice, error))
        return false;
    *saved = (struct saved_patch){.left_out = edit_choice_doubts(arena, &saving.choice)};
    FOR_EACH (edit, saving.choice.chosen)
        PUSH(arena, saved->files, edit->path);
    if (!saved->files.count && saved->left_out)
        return error_set(error, ERROR_FAILED,
                         "no text file of the source was edited. These are new, generated or "
                         "binary: %s. To save a new file, name it with --file",
                         saved->left_out);
    if (!saved->files.count)
        return error_set(error, ERROR_FAILED, "the tree has no unsaved edit");
    return failed ? replace_patch(&saving, failed->path, saved, error)
                  : add_patch(&saving, saved, error);
}
