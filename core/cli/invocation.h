// What a command is given: its parsed options, the runtime, and the project once it is opened.
#pragma once

#include "cli/options.h"

#include <jansson.h>

struct invocation {
    struct arena *arena;
    struct options options;
    struct progress progress;
    struct runtime runtime;
    struct project project;   // set by invocation_open_project
    failure_reports failures; // the pipeline adds to these
    int exit_code;            // for a command that fails with no error text; 0 means the usual code
};

bool invocation_open_project(struct invocation *call, struct error *error);
// Opens the project, and resolves the command's SPECs.
bool invocation_resolve(struct invocation *call, struct graph *graph, struct error *error);
// For a command written `COMMAND NAME [SPEC...]`. Resolves the stack, and returns NAME without its
// range or features; NULL on failure. NAME is a root too if it has either, or if there is no other.
const char *invocation_resolve_named(struct invocation *call, const char *command,
                                     struct graph *graph, struct error *error);
// The pipeline and the one stack that the options describe.
struct pipeline invocation_pipeline(struct invocation *call);
struct stack invocation_stack(const struct invocation *call);

// Prints a --json report, with "format" added, and releases it.
void invocation_print_json(struct invocation *call, json_t *report);
// For --print-missing: prints the system packages that building this graph lacks.
bool invocation_print_missing(struct invocation *call, const struct graph *graph,
                              struct error *error);
