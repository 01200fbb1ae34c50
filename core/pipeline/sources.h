// Fetches the sources of a graph, as the lock allows.
#pragma once

#include "pipeline/project.h"

// Fetches each of `nodes` that is not an external. The graph and the chosen sources are recorded
// in the pending lock. The result has an item for each node index; NULL on failure.
const struct chosen_source *sources_fetch(const struct project *project, const struct graph *graph,
                                          node_list nodes, struct error *error);
// What sources_fetch would choose for a node if every place answered. Nothing is downloaded.
struct chosen_source sources_foresee(const struct project *project, const struct node *node);
