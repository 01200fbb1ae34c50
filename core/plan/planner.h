// From a graph and its sources to the plan: each build's steps, environment and key.
#pragma once

#include "recipes/catalog.h"
#include "sandbox/system.h"

struct planner {
    struct arena *arena;
    struct catalog *catalog;
    const struct system_packages *installed;
    const struct chosen_source *sources; // by node index
    bool provisional; // the plan is only to be counted, so externals need not be on this host
};

// Fills in plan->jobs for `nodes`, which hold all that they depend on, dependencies first.
bool planner_run(const struct planner *planner, node_list nodes, struct plan *plan,
                 struct error *error);
// Where a node's log goes; with a NULL key, how the names of all its logs start.
const char *planner_log(struct arena *arena, const char *home, const struct request *request,
                        const struct node *node, const char *key);
