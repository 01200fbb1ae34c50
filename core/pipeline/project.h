// The open project: its recipes, one variant with its lock, and the build root.
#pragma once

#include "lock/lock.h"
#include "pipeline/runtime.h"
#include "recipes/catalog.h"

struct project_options {
    const char *variant;   // NULL without --variant; the RPMs are then named "generic"
    strings recipes;       // folders and URL#COMMITs, searched before ./recipes
    const char *lock;      // NULL for locks/VARIANT.lock
    const char *base_lock; // NULL for locks/BASE.lock
    bool locked;           // fail rather than change a version or source in the lock
    const char *sandbox;   // the build root's name; NULL for the host
    const char *arch;      // NULL for the host's
    const char *isolation;
    bool renew_root;
    bool download_root; // keep a pinned root's tarball among the downloads, for an offline host
};

struct project {
    struct arena *arena;
    struct runtime *runtime;
    struct project_options options;
    struct catalog *catalog;
    // The stages record their choices here. The changes stay pending, in memory, until a
    // publication, `fetch` or `update` calls project_write_lock.
    struct lock *lock;
    struct request variant; // as its file has it, without the command line's changes
    // The variant that `builds_on` names, with its own catalog and lock; or NULL. That lock is
    // never written.
    struct project *base;
    struct target target;
    struct build_root *root;
    const struct system_packages *root_packages; // NULL unless the root is pinned
};

// Call project_close after a failure too.
bool project_open(struct runtime *runtime, const struct project_options *options,
                  struct project *project, struct error *error);
void project_close(struct project *project);
// Adds a line to an error that came from the base, to tell why that variant matters. Returns false.
bool project_blame_base(const struct project *project, struct error *error);
bool project_is_native(const struct project *project); // the target has this host's architecture
// Writes the lock's pending changes, and reports each version that moves.
bool project_write_lock(const struct project *project, struct error *error);
