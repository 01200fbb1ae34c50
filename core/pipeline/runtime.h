// This host and its $HPCBUILD_HOME. All the projects that one command opens share them.
#pragma once

#include "fetch/source.h"
#include "plan/planner.h"
#include "sandbox/system.h"
#include "store/gc_guard.h"

#define DEFAULT_OUT "dist" // where repositories go without --out

// Passes a run's own paths to its batch jobs, one on each line.
#define OWN_PATHS_VARIABLE "HPCBUILD_OWN_PATHS"

struct runtime_options {
    const char *source; // "upstream" or "distro"; NULL leaves it to HPCBUILD_SOURCE
    strings mirrors;
    bool offline;
    const char *cache; // NULL leaves it to HPCBUILD_CACHE, and "" means no cache
    bool cache_read_only;
    strings own_paths; // where the options tell hpcbuild to write, such as --out
};

struct runtime {
    // Set by the caller.
    struct arena *arena;
    const char *version; // hpcbuild's own
    const struct progress *progress;
    const struct runtime_options *options;
    // Set by runtime_start.
    double started; // on the monotonic clock, for the tasks' times
    const char *home;
    struct target host;
    struct fetcher fetcher;
    struct key_parts key_parts;
    struct map compilers; // those that this run has probed; see request_compilers.c
    // Set by runtime_begin_work.
    bool working;
    struct gc_guard gc_guard;
    const struct cache *cache; // NULL if there is no shared cache
    // Read on first use, by runtime_host_packages.
    const struct system_packages *host_packages;
};

bool runtime_start(struct runtime *runtime, struct error *error);
// Comes before anything is written into the home. From then on `gc` leaves this run's files alone,
// and opening a project may create its build root.
bool runtime_begin_work(struct runtime *runtime, struct error *error);
void runtime_open_cache(struct runtime *runtime); // for a command that only looks into the cache
const struct system_packages *runtime_host_packages(struct runtime *runtime, struct error *error);
void runtime_end(struct runtime *runtime);
