// Makes the plan from a graph and its sources: each build's steps, environment and key.
#pragma once

#include "plan/build_key.h"
#include "recipes/catalog.h"
#include "util/map.h"

// The fingerprints of compilers' prefixes that this run has taken.
struct key_parts {
    struct arena *arena;
    struct map known;
};

struct planner {
    struct arena *arena;
    struct catalog *catalog;
    struct key_parts *key_parts;
    const struct system_packages *installed;
    const struct chosen_source *sources; // by node index
    bool dry_run;      // the plan will not be built, so externals need not be on this host
    bool keeps_inputs; // each build keeps the JSON that its key is the hash of
};

// Fills in plan->builds for `nodes`. That list must include every dependency, before its
// dependents.
bool planner_run(const struct planner *planner, node_list nodes, struct plan *plan,
                 struct error *error);
// Returns the path of a node's log. With a NULL key, returns the start that all its logs' paths
// share.
const char *planner_log(struct arena *arena, const char *home, const struct request *request,
                        const struct node *node, const char *key);
