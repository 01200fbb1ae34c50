// The command line that a failure prints, which opens the failed build's tree.
#pragma once

#include "pipeline/plan_stage.h"
#include "pipeline/stack_request.h"

// `lock` replaces the project's own lock, unless it is NULL.
const char *shell_command(const struct stack_plan *planned, const struct request_options *request,
                          const char *lock, const struct node *node);
