// Runs tasks, each in a process of its own, as their inputs and the jobserver's tokens allow.
#pragma once

#include "util/progress.h"
#include "util/text.h"

// What a running task is given.
struct workplace {
    struct arena *arena;
    const char *subject;
    const struct progress *progress;
    const char *make_flags; // MAKEFLAGS=..., to join the jobserver
};

struct task {
    const char *subject;
    const char *outcome; // shown when it succeeds, as in "built"
    // It can hand back nothing but files.
    bool (*run)(const struct workplace *place, const void *context, struct error *error);
    const void *context;
    VECTOR(struct task *) dependents;
    int unfinished; // inputs
    int chain;      // tasks in the longest line that starts here
};
typedef VECTOR(struct task *) task_list;

void task_follow(struct arena *arena, struct task *task, struct task *input);
// `tasks` has inputs first. After a failure nothing new starts, and running tasks may finish.
bool scheduler_run(task_list tasks, int jobs, const struct progress *progress, struct error *error);
