// The sources stage: fetching what a run needs, and pinning it in the lock.
#pragma once

#include "cli/session.h"

// Fetches each of `nodes` that is no external, and records the graph and the sources in the lock.
// `*by_node_index` is set to a new array with an item for each node, zeroed for those not fetched.
bool sources_fetch(struct session *session, node_list nodes, struct chosen_source **by_node_index,
                   struct error *error);
// Unless --locked. It comes once nothing more can refuse the run.
bool sources_write_lock(struct session *session, struct error *error);
