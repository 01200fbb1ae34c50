// The run stage: turns plans into tasks, and carries them out on this host or through Slurm.
#pragma once

#include "package/source_package.h"
#include "pipeline/plan_stage.h"
#include "pipeline/stack_request.h"
#include "schedule/task_graph.h"

struct run_options {
    int jobs; // 0 for all cores
    bool keep_going;
    bool verbose;                           // batch jobs then print their builds' output too
    const char *executor;                   // "slurm"; anything else builds on this host
    const char *partition, *account, *time; // for batch jobs; NULL leaves each to the cluster
};

// What one stack needs in the store: its plan's builds, and the RPMs of `packages`.
struct run_input {
    const struct stack_plan *planned;
    source_package_list packages;          // with their release numbers
    const struct request_options *request; // a batch job makes the same request again
    const char *label; // a matrix cell's name, shown before each task's subject; else NULL
};

// The tasks that one run_input turned into. Other inputs may share them.
struct stack_tasks {
    struct task **builds; // by node index; NULL where the store has the build already
    task_list all;
};

bool run_stage_check_options(struct arena *arena, const struct run_options *options,
                             struct error *error);
int run_stage_jobs(const struct run_options *options); // -j, or else the number of cores
// Adds the work that the store lacks. If the host is unfit for it, this fails and adds nothing.
bool run_stage_add_tasks(struct task_graph *task_graph, const struct run_input *input,
                         const struct run_options *options, struct stack_tasks *tasks,
                         struct error *error);
bool run_stage_execute(const struct runtime *runtime, const struct task_graph *task_graph,
                       const struct run_options *options, struct error *error);
// "built", "restored" from the shared cache, "cached" in the store already, or "external".
const char *run_stage_status(const struct stack_tasks *tasks, const struct node *node);
