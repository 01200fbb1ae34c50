#include "pipeline/run_stage.h"

#include "build/build_tasks.h"
#include "build/package_tasks.h"
#include "build/reuse_or_make.h"
#include "cache/cache.h"
#include "pipeline/shell_command.h"
#include "rpm/rpmbuild.h"
#include "schedule/batch.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>

static bool uses_slurm(const struct run_options *options)
{
    return text_equal(options->executor, "slurm");
}

static const char *batch_folder(const struct runtime *runtime)
{
    return path_join(runtime->arena, runtime->home, "logs/.batch");
}

bool run_stage_check_options(struct arena *arena, const struct run_options *options,
                             struct error *error)
{
    if (uses_slurm(options))
        return process_find(arena, "sbatch") ||
               error_set(error, ERROR_FAILED,
                         "--executor slurm needs sbatch in PATH; run it on a submit host");
    return !(options->partition || options->account || options->time) ||
           error_set(error, ERROR_INPUT, "--partition, --account and --time need --executor slurm");
}

int run_stage_jobs(const struct run_options *options)
{
    cpu_set_t cores;
    if (options->jobs)
        return options->jobs;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// A batch job must choose the versions and sources that this run chose, and the project's lock
// does not have them yet. So the jobs read a copy of the pending lock. NULL on failure.
static const char *save_pending_lock(const struct project *project, struct error *error)
{
    struct arena *arena = project->arena;
    const char *text = lock_text(arena, project->lock);
    const char *path =
        text_format(arena, "%s/%.16s.lock", batch_folder(project->runtime), hash_text(arena, text));
    return file_write(path, text, error) ? path : NULL;
}

// The `hpcbuild build` command of this stack's batch jobs, without the --only that picks a node.
static bool batch_command(const struct run_input *input, const struct run_options *options,
                          strings *command, struct error *error)
{
    struct project in_job = *input->planned->project;
    struct arena *arena = in_job.arena;
    const struct plan_options *plan_options = &input->planned->options;
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return error_errno(error, "cannot find hpcbuild's own path, which the batch jobs need");
    in_job.options.lock = save_pending_lock(&in_job, error);
    if (!in_job.options.lock)
        return false;
    if (in_job.base && !(in_job.options.base_lock = save_pending_lock(in_job.base, error)))
        return false;
    STRINGS_ADD(arena, command, text_copy(arena, program), "build");
    strings_add_all(arena, command, input->request->specs);
    strings_add_all(arena, command, stack_request_arguments(&in_job, input->request));
    if (in_job.runtime->options->offline)
        PUSH(arena, *command, "--offline");
    if (plan_options->scratch)
        STRINGS_ADD(arena, command, "--scratch", plan_options->scratch);
    if (options->jobs)
        STRINGS_ADD(arena, command, "-j", text_format(arena, "%d", options->jobs));
    if (options->verbose)
        PUSH(arena, *command, "--verbose");
    if (plan_options->ccache)
        PUSH(arena, *command, "--ccache");
    if (in_job.runtime->options->cache_read_only)
        PUSH(arena, *command, "--cache-read-only");
    return true;
}

// Only compiling is worth a batch job. An audit, or a download from the shared cache, stays here.
static void assign_batch_jobs(struct arena *arena, const struct plan *plan, struct task **builds,
                              strings command)
{
    FOR_EACH (node, plan->graph->nodes) {
        struct task *task = builds[(*node)->index];
        if (!task || task->command.count || !text_equal(task->outcome, OUTCOME_BUILT) ||
            (plan->cache && cache_has(plan->cache, plan->builds[(*node)->index]->entry)))
            continue;
        strings_add_all(arena, &task->command, command);
        STRINGS_ADD(arena, &task->command, "--only", (*node)->id);
        // A tree on a node's own disk is not worth moving just in case its packaging fails.
        if (plan->trees.keep_all ||
            (task->keep_tree && text_equal(plan->scratch, plan->trees.in_home)))
            PUSH(arena, task->command, "--keep-tree");
    }
}

static task_list tasks_of(const struct task_graph *task_graph, const struct run_input *input,
                          struct task **builds)
{
    struct arena *arena = task_graph->arena;
    const struct plan *plan = &input->planned->plan;
    task_list tasks = {0};
    FOR_EACH (node, plan->graph->nodes)
        if (builds[(*node)->index])
            PUSH(arena, tasks, builds[(*node)->index]);
    FOR_EACH (package, input->packages) {
        struct task *task = task_graph_find(task_graph, rpmbuild_entry(arena, plan, *package));
        if (task)
            PUSH(arena, tasks, task);
    }
    return tasks;
}

// A batch job prints no shell command, since the run that submitted it does.
static void add_shell_commands(const struct task_graph *task_graph, size_t first,
                               const struct run_input *input, const struct run_options *options)
{
    struct stack_plan planned = *input->planned;
    if (getenv(OWN_PATHS_VARIABLE) || first == task_graph->tasks.count)
        return;
    planned.plan.trees.move_to_home |= uses_slurm(options);
    // A matrix cell with a lock of its own starts from its variant's lock, which `shell` would not.
    AUTO_ERROR struct error unwritable = {0};
    bool stands_apart = input->label && planned.project->options.lock;
    const char *lock = stands_apart ? save_pending_lock(planned.project, &unwritable) : NULL;
    for (size_t i = first; i < task_graph->tasks.count; i++) {
        struct task *task = task_graph->tasks.items[i];
        if (!task->build)
            continue;
        // A node of the base may have another id in this stack than in the base's own.
        const struct node *node = planned.plan.graph->nodes.items[task->build->node->index];
        task->shell_command = shell_command(&planned, input->request, lock, node);
    }
}

bool run_stage_add_tasks(struct task_graph *task_graph, const struct run_input *input,
                         const struct run_options *options, struct stack_tasks *tasks,
                         struct error *error)
{
    struct arena *arena = task_graph->arena;
    const struct plan *plan = &input->planned->plan;
    size_t first_new = task_graph->tasks.count;
    struct task **builds = build_tasks(task_graph, plan);
    bool any_left = false;
    FOR_EACH (node, plan->graph->nodes)
        any_left |= builds[(*node)->index] != NULL;
    strings command = {0};
    if (any_left && (!doctor_approve(&input->planned->build_host, error) ||
                     (uses_slurm(options) && !batch_command(input, options, &command, error)))) {
        task_graph_truncate(task_graph, first_new);
        return false;
    }
    tasks->builds = builds;
    FOR_EACH (node, plan->graph->nodes) {
        const struct build *build = plan->builds[(*node)->index];
        if (build && build->entry)
            cache_push_missing(plan->cache, build->entry);
    }
    package_tasks(task_graph, plan, builds, input->packages);
    if (command.count)
        assign_batch_jobs(arena, plan, tasks->builds, command);
    add_shell_commands(task_graph, first_new, input, options);
    for (size_t i = first_new; input->label && i < task_graph->tasks.count; i++) {
        struct task *task = task_graph->tasks.items[i];
        task->subject = text_format(arena, "%s/%s", input->label, task->subject);
    }
    tasks->all = tasks_of(task_graph, input, tasks->builds);
    return true;
}

static bool run_batch_jobs(const struct runtime *runtime, const struct task_graph *task_graph,
                           const struct run_options *options, const struct schedule *schedule,
                           struct error *error)
{
    // Jobs inherit these. The cache's URL may hold a password, which a command line would show.
    setenv("HPCBUILD_HOME", runtime->home, true);
    setenv("HPCBUILD_CACHE", runtime->cache ? runtime->cache->place : "", true);
    setenv(OWN_PATHS_VARIABLE, strings_join(runtime->arena, runtime->fetcher.own_paths, "\n"),
           true);
    struct batch batch = {options->partition, options->account, options->time, options->jobs,
                          batch_folder(runtime)};
    return batch_run(task_graph, schedule, &batch, error);
}

bool run_stage_execute(const struct runtime *runtime, const struct task_graph *task_graph,
                       const struct run_options *options, struct error *error)
{
    struct schedule schedule = {run_stage_jobs(options), options->keep_going, runtime->progress,
                                runtime->started};
    if (!uses_slurm(options))
        return scheduler_run(task_graph, &schedule, error);
    if (!run_batch_jobs(runtime, task_graph, options, &schedule, error))
        return false;
    // Packaging is short, so it runs on the submit host.
    bool scheduled = scheduler_run(task_graph, &schedule, error);
    const char *failures = tasks_failures(runtime->arena, task_graph->tasks);
    return failures ? error_set(error, ERROR_FAILED, "%s", failures) : scheduled;
}

const char *run_stage_status(const struct stack_tasks *tasks, const struct node *node)
{
    const struct task *task = tasks->builds[node->index];
    if (node->external)
        return "external";
    if (task && text_equal(task->outcome, OUTCOME_RESTORED))
        return "restored";
    return task && text_equal(task->outcome, OUTCOME_BUILT) ? "built" : "cached";
}
