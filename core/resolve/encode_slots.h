// The clauses for packages that have several nodes: which node an edge takes, which nodes a process
// loads, and which nodes a conflict is about.
#pragma once

#include "resolve/encoder.h"

// Sets the literals of the node's dependencies. Its needs must have theirs already.
void encode_edge_ends(struct encoder *encoder, const struct package_state *package);
// Fills in every node's `loads`.
void loads_create(struct encoder *encoder);
// Demands that the node's process has at most one node of each package. Its needs must have their
// constraints already.
void encode_process(struct encoder *encoder, const struct package_state *package);
// The conflict applies to each of the `objects` that the node uses. It also applies if every one of
// them that is in the graph fits the rule.
void encode_conflict_with_several(struct encoder *encoder, struct literal dropped,
                                  const struct package_state *package, const struct rule *rule,
                                  package_list objects);
