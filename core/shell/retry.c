#include "shell/retry.h"

#include "audit/audit.h"
#include "build/build_log.h"
#include "build/build_tree.h"
#include "build/compile.h"
#include "build/tree_edits.h"
#include "schedule/scheduler.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

// A copy of the build that leaves the real build's log and its ccache alone.
static struct build trial_build(const struct open_tree *tree)
{
    struct arena *arena = tree->context.arena;
    struct build trial = *tree->build;
    int start = (int)(strlen(trial.log) - strlen("01234567.log"));
    const char *hash = hash_text(arena, tree->record.tree);
    trial.log = text_format(arena, "%.*s%.8s.log", start, trial.log, hash);
    UNSHARE(arena, trial.environment);
    if (tree->plan->ccache)
        PUSH(arena, trial.environment, "CCACHE_READONLY=1");
    return trial;
}

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

// Returns `limit` if no step before it has the phase.
static size_t first_of_phase(step_list steps, const char *phase, size_t limit)
{
    for (size_t i = 0; i < limit; i++)
        if (text_equal(steps.items[i].phase, phase))
            return i;
    return limit;
}

// The step that failed, or an earlier step whose work is out of date.
static size_t first_step(const struct open_tree *tree, const struct tree_record *planned,
                         bool edited)
{
    const struct tree_record *record = &tree->record;
    step_list steps = tree->build->steps;
    size_t after_patches = source_step_count(tree->build), first = after_patches;
    if (!text_equal(record->environment, planned->environment))
        return first;
    // $DESTDIR is emptied, so every step that wrote into it runs again.
    size_t limit = smaller(smaller(record->done.count, record->before_install), steps.count - 1);
    while (first < limit && text_equal(record->done.items[first],
                                       step_hash(tree->context.arena, &steps.items[first])))
        first++;
    // Later steps of configure only check what its first step found.
    if (text_equal(steps.items[first].phase, "configure"))
        return first_of_phase(steps, "configure", first);
    if (edited && !text_equal(steps.items[first].phase, "build"))
        return first_of_phase(steps, "build", first);
    return first;
}

static bool check_source(const struct open_tree *tree, struct error *error)
{
    const char *name = tree->build->node->id;
    if (open_tree_source_differs(tree))
        return error_set(error, ERROR_FAILED,
                         "the source or the patches of %s have changed since its tree was made, so "
                         "a retry would not try them; build it again, or add --fresh",
                         name);
    if (tree->record.done.count >= source_step_count(tree->build))
        return true;
    const struct planned_patch *patch = open_tree_failed_patch(tree);
    if (!patch)
        return error_set(error, ERROR_FAILED,
                         "the source of %s could not be prepared, and nothing was compiled; mend "
                         "the recipe, and build it again",
                         name);
    return error_set(error, ERROR_FAILED,
                     "%s did not apply; make its changes in the tree, and save them first with "
                     "--save-patch %s",
                     patch->path, text_shell_word(tree->context.arena, path_name(patch->path)));
}

// The checks and the audit read a store entry. Theirs is a folder of the tree's record, which no
// other command looks into.
static bool check_result(const struct task_context *context, const struct open_tree *tree,
                         struct build *trial, struct error *error)
{
    struct arena *arena = context->arena;
    trial->entry = path_join(arena, tree->record.folder, "result");
    trial->tree = path_join(arena, trial->entry, path_name(trial->tree));
    struct plan plan = *tree->plan;
    plan.builds = NEW_ARRAY(arena, struct build *, plan.graph->nodes.count);
    for (size_t i = 0; i < plan.graph->nodes.count; i++)
        plan.builds[i] = i == trial->node->index ? trial : tree->plan->builds[i];
    if (!tree_remove(trial->entry, error) ||
        !compile_commit(context, trial, tree->record.tree, error))
        return false;
    const char *destdir = path_join(arena, tree->record.tree, "stage");
    if (!tree_remove(destdir, error) || !open_tree_restore_destdir(tree, trial->tree, error))
        return false;
    progress_report(context->progress, PROGRESS_PHASE, context->subject, "audit");
    bool passed = audit_build(&plan, trial, error);
    tree_discard(trial->entry);
    if (passed)
        return true;
    error_set(error, error->kind, "%s", text_replace(arena, error->text, trial->tree, destdir));
    build_log_add_failure(trial->log, "audit", error->text);
    return false;
}

static bool run_steps_and_checks(const struct task_context *context, const void *argument,
                                 struct error *error)
{
    struct open_tree tree = *(const struct open_tree *)argument;
    struct build trial = trial_build(&tree);
    return (compile_steps(context, tree.plan, &trial, &tree.record, trial.steps.count, error) &&
            check_result(context, &tree, &trial, error)) ||
           error_set(error, error->kind, "%s\n  log:   %s", error->text, trial.log);
}

// As a task, the retry gets a jobserver and the usual progress lines.
static bool run_as_task(const struct open_tree *tree, int jobs, failure_reports *failures,
                        struct error *error)
{
    struct build trial = trial_build(tree);
    struct task_graph task_graph = {.arena = tree->context.arena};
    task_graph_add(&task_graph, (struct task){.product = tree->record.tree,
                                              .subject = tree->context.subject,
                                              .outcome = "passed",
                                              .run = run_steps_and_checks,
                                              .context = tree,
                                              .plan = tree->plan,
                                              .build = &trial,
                                              .weight = 1});
    struct schedule schedule = {.jobs = jobs, .progress = tree->context.progress};
    if (scheduler_run(&task_graph, &schedule, error))
        return true;
    failure_reports_add(task_graph.arena, task_graph.tasks, failures);
    return false;
}

// make recompiles after a header's edit only if the build tracks dependencies, and autotools builds
// are configured not to.
static void warn_of_edited_header(const struct open_tree *tree, edit_list edits)
{
    bool untracked = false;
    FOR_EACH (step, tree->build->steps)
        untracked |= strstr(step->script, "--disable-dependency-tracking") != NULL;
    FOR_EACH (edit, edits) {
        if (!untracked || edit->kind != EDIT_CHANGED ||
            !path_matches("*.h*", path_name(edit->path)))
            continue;
        progress_report(tree->context.progress, PROGRESS_NOTE, "warning",
                        "make does not know which objects include %s; in the shell, remove those "
                        "that need its edit",
                        edit->path);
        return;
    }
}

bool retry_in_tree(struct open_tree *tree, int jobs, failure_reports *failures, struct error *error)
{
    struct arena *arena = tree->context.arena;
    const struct build *build = tree->build;
    struct tree_edits edits;
    if (!check_source(tree, error) || !tree_edits_find(arena, &tree->record, &edits, error))
        return false;
    struct tree_record next = tree_record_new(arena, tree->record.tree, build);
    if (!text_equal(next.environment, tree->record.environment))
        progress_report(tree->context.progress, PROGRESS_NOTE, "warning",
                        "the flags or dependencies of %s have changed, and make may keep objects "
                        "that were compiled before; --fresh starts over",
                        build->node->id);
    warn_of_edited_header(tree, edits.list);
    bool edited = edits.list.count || tree->record.saved_edits;
    next.before_install = first_step(tree, &next, edited);
    for (size_t i = 0; i < next.before_install; i++)
        PUSH(arena, next.done, step_hash(arena, &build->steps.items[i]));
    // The tree now has the recipe's present steps, but what the store has under their key is not
    // the tree's result.
    next.entry = path_join(arena, next.folder, "result");
    tree->record = next;
    const char *specs = path_join(arena, next.tree, GCC_SPECS_NAME);
    if (!tree_record_write(&next, error) ||
        (build->gcc_specs && !file_write_scratch(specs, build->gcc_specs, error)) ||
        !build_tree_empty_destdir(arena, tree->plan, next.tree, error))
        return false;
    bool passed = run_as_task(tree, jobs, failures, error);
    tree_record_read(arena, next.tree, &tree->record);
    AUTO_ERROR struct error hidden = {0}; // the step's own error matters more
    return tree_edits_set_baseline(&next, edits.list, (edit_list){0}, passed ? error : &hidden) &&
           passed;
}
