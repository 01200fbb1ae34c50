// The four stages, from a request to a repository:
//
//     resolve(project, request)      -> graph
//     plan(project, graph)           -> each build's source, steps and key
//     run(the plans of all stacks)   -> builds, audits and RPMs in the store
//     publish(repository, its plans) -> the repository's next state, and then the lock
//
// A stage never edits what an earlier one made. pipeline_make runs them in order.
#pragma once

#include "pipeline/failure_report.h"
#include "pipeline/publish_together.h"

// An error that is kept as a result, so that other stacks can go on.
struct failure {
    enum error_kind kind;
    const char *text; // NULL if nothing failed
};

struct run_output {
    struct stack_tasks tasks;
    struct failure failure;
};
typedef VECTOR(struct run_input) run_inputs;

bool pipeline_resolve(const struct project *project, const struct request_options *request,
                      struct graph *graph, struct error *error);
// NULL on failure.
const struct stack_plan *pipeline_plan(const struct project *project, const struct graph *graph,
                                       const struct plan_options *options, struct error *error);
// Returns an output for each input. Work that inputs share is done once, and all of it is added
// to `task_graph`.
const struct run_output *pipeline_run(const struct runtime *runtime, run_inputs inputs,
                                      const struct run_options *options,
                                      struct task_graph *task_graph);
// Each member is a repository with all of its plans, and gets its own outcome. There are several
// members where a base and the stacks above it move together.
void pipeline_publish(joint_members members, const struct run_options *options);

// One request on its way through the stages. A matrix has one for each cell.
struct stack {
    // Set by the caller.
    const struct project *project;
    struct request_options request;
    const struct publish_options *publish; // NULL to stop at the store
    const char *label;                     // a matrix cell's name; else NULL
    // Set by the stages. A caller that has resolved already passes the graph in.
    struct graph graph;
    const struct stack_plan *planned;
    struct publish_stage *publishing; // shared with the other stacks that go into it
    struct stack_tasks tasks;
    struct failure failure; // after a failure, the later stages skip this stack
};
typedef VECTOR(struct stack *) stack_list;

struct pipeline {
    const struct runtime *runtime;
    struct plan_options plan;
    struct run_options run;
    // Optional. Lets the caller replace what a stack hands to the run stage, as `verify` does.
    bool (*before_run)(void *context, struct run_input *input, struct error *error);
    void *context;
    failure_reports *failures; // optional; pipeline_make_one adds its stack's failures
};

// Takes each stack through the stages, and returns the tasks of the run. Each repository is
// published once, after all of its stacks have been run.
task_list pipeline_make(const struct pipeline *pipeline, stack_list stacks);
// Adds a report for each failed task of the stack, or else for the stage that refused it.
void pipeline_add_failures(struct arena *arena, const struct stack *stack,
                           failure_reports *reports);
// Like pipeline_make for one stack, whose failure becomes the error. `tasks` may be NULL.
bool pipeline_make_one(const struct pipeline *pipeline, struct stack *stack, task_list *tasks,
                       struct error *error);
