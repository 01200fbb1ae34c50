// The tasks of one run, and which of them wait for which. Work that several callers add is in the
// graph once, since a task is known by its product.
#pragma once

#include "model/plan.h"
#include "util/map.h"
#include "util/progress.h"
#include "util/text.h"

// What a running task is given.
struct task_context {
    struct arena *arena;
    const char *subject;
    const struct progress *progress;
    const char *make_flags; // MAKEFLAGS=..., with which a make joins the jobserver
    bool keep_tree;         // as in struct task
};

// A task runs in a process of its own, so its results must be files. To replace its `outcome`, it
// reports PROGRESS_DONE.
typedef bool task_function(const struct task_context *context, const void *argument,
                           struct error *error);

enum task_state { TASK_WAITING, TASK_DONE, TASK_FAILED };

// What one phase of a task cost. The processor time includes all the programs that the phase ran.
struct phase_cost {
    const char *name;
    double wall, cpu; // seconds
};

struct task {
    const char *product; // the path of the file or folder that the task makes
    const char *subject; // the task's name in progress lines
    const char *outcome; // the word that is shown when the task succeeds
    task_function *run;
    const void *context; // passed to `run` as its argument
    strings command;     // makes the product on another host; empty unless it is worth a batch job
    const char *no_product_advice; // for when `command` succeeds and the product is still missing
    int weight;                    // a guess at the task's cost, from 1
    VECTOR(struct task *) inputs, dependents;
    // The build that the task makes or packages, with its plan; NULL if there is none.
    const struct plan *plan;
    const struct build *build;
    const char *shell_command; // opens that build's tree; a failure ends with it. May be NULL
    bool keep_tree;            // a later task may fail, and want the build's tree
    bool frees_tree;           // such a task starts first, so that finished trees do not pile up

    // Set by the scheduler.
    enum task_state state;
    const char *failure;
    double started, ended; // seconds into the run
    VECTOR(struct phase_cost) phases;
    int unfinished_inputs;
    long chain_weight; // of the heaviest chain of tasks that starts with this task
};
typedef VECTOR(struct task *) task_list;

// Start one as `struct task_graph task_graph = {.arena = arena}`.
struct task_graph {
    struct arena *arena;
    task_list tasks; // each task comes after its inputs
    struct map by_product;
};

// NULL if no task makes the product.
struct task *task_graph_find(const struct task_graph *task_graph, const char *product);
struct task *task_graph_add(struct task_graph *task_graph, struct task task);
// Makes `task` wait for `input`. A NULL input is ignored.
void task_graph_follow(struct task_graph *task_graph, struct task *task, struct task *input);
// Takes back all but the first `count` tasks.
void task_graph_truncate(struct task_graph *task_graph, size_t count);

// Sets the task's `failure` to the text, followed by its shell command.
void task_set_failure(struct arena *arena, struct task *task, const char *text);
// The task's `outcome` if it is done, else "failed" or "not started".
const char *task_outcome(const struct task *task);
// The errors of all failed tasks as one text; NULL if none failed.
const char *tasks_failures(struct arena *arena, task_list tasks);
