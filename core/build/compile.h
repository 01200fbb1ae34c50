// Runs one build's steps, and leaves the result in the store.
#pragma once

#include "build/tree_record.h"
#include "schedule/task_graph.h"

// The build's tree stays, for the audit and the packaging that follow.
bool compile_build(const struct task_context *context, const struct plan *plan,
                   const struct build *build, struct error *error);

// These two are the parts of compile_build. A failure is added to the build's log.
// Starts the log, and runs the steps before number `end` that the record does not have as done.
bool compile_steps(const struct task_context *context, const struct plan *plan,
                   const struct build *build, struct tree_record *record, size_t end,
                   struct error *error);
// Checks what the steps installed, and moves it from the tree to the build's entry.
bool compile_commit(const struct task_context *context, const struct build *build, const char *tree,
                    struct error *error);
