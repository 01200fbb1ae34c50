// The two ways to run a sandbox's command. `process` is complete but for the isolation.
#pragma once

#include "sandbox/sandbox.h"

bool bubblewrap_run(struct arena *arena, const struct sandbox *sandbox, struct process process,
                    struct process_result *result, struct error *error);
bool unisolated_run(struct arena *arena, const struct sandbox *sandbox, struct process process,
                    struct process_result *result, struct error *error);
