// The sources stage: fetching what a run needs, and pinning it in the lock.
#pragma once

#include "cli/session.h"

// Fetches each of `nodes` that is no external, then records the graph and the sources in the lock
// and writes it, unless --locked. `*by_node_index` is set to a new array with an item for each
// node of the graph, zeroed for those not fetched.
bool sources_fetch(struct session *session, node_list nodes, struct chosen_source **by_node_index,
                   struct error *error);
