// Running another program and waiting for it. No shell is involved.
#pragma once

#include "util/text.h"

struct process {
    strings arguments;   // the first is looked up in our own PATH
    strings environment; // NAME=VALUE; if empty, the program gets our environment
    const char *folder;  // where it starts; NULL means here
    const char *log;     // stdout and stderr are appended to this file instead of captured
    bool interactive;    // the program keeps our stdin, stdout and stderr
    // Only the last 64 KiB of stdout are captured, so the program may print without end.
    bool output_tail;
    // Runs in the child, just before exec.
    bool (*prepare)(void *context, struct error *error);
    void *context;
};

struct process_result {
    int status;         // the exit code, or 128 + the signal
    const char *output; // captured stdout
    const char *errors; // captured stderr
};

// Returns false only if the program could not be started. The program is killed if this process
// dies.
bool process_run(struct arena *arena, const struct process *process, struct process_result *result,
                 struct error *error);
// The program's stdout. If the program fails, the result is NULL and the error quotes what it
// printed.
const char *process_output(struct arena *arena, const struct process *process, struct error *error);

// Undoes what a parent may have left in this process that would break a run or reach a build:
// an ignored SIGCHLD, blocked signals, closed standard streams, open descriptors, and a umask that
// locks out the owner. Call it first in main.
void process_reset_inherited(void);

const char *process_find(struct arena *arena, const char *program); // in PATH; NULL if absent
