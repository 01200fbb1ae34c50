// What a recipe's `advisory` and `upgrade` words mean for one node.
#pragma once

#include "model/graph.h"

// The advisories that apply to the node's version and features, in the recipe's order.
advisory_list advisories_find(struct arena *arena, const struct node *node,
                              const struct request *request);
// Whether the list has the advisory of this name, and no patch fixes it. An `accept` fixes nothing.
bool advisories_affect(advisory_list advisories, const char *name);
// Whether the advisory is open, and is important or critical. The gate refuses such a node.
bool advisory_bars_publishing(const struct node_advisory *found);
// Whether the advisory is neither fixed nor accepted.
bool advisory_needs_action(const struct node_advisory *found);
// A line for each of the node's advisories that needs action, and for its release's `advisory`
// text.
strings advisory_warnings(struct arena *arena, const struct node *node);

const char *severity_name(enum severity severity);
const char *advisory_state_name(enum advisory_state state);

// The node's own release, and then each older release of its recipe. Empty if no `upgrade` rule
// applies to the node.
upgrade_targets upgrade_targets_find(struct arena *arena, const struct node *node,
                                     const struct request *request);
// Whether a node that has the version `from` may move to the first of the targets.
bool upgrade_is_allowed(upgrade_targets targets, const char *from);
// The fewest releases to go through on the way from `from` to the first of the targets, oldest
// first. Empty if the targets hold no such way.
upgrade_targets upgrade_route(struct arena *arena, upgrade_targets targets, const char *from);
