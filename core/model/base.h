// A base is the variant that `builds_on` names. Its answer is fixed, and the stack above it sees
// copies of its nodes.
#pragma once

#include "model/graph.h"

// Gives the variant its base's `cpu` and network policy, where it does not state its own. Fails if
// the base has a base itself, or needs a newer CPU than the variant promises.
bool base_inherit(struct arena *arena, struct request *variant, const struct request *base,
                  struct error *error);
// Copies the nodes of graph->request->base to the front of the graph, where each keeps its index,
// and turns the graph's edges to those copies. Fails if a node of the graph has the RPM name of a
// node of the base, or would use one that another compiler of the same name builds.
bool base_merge(struct arena *arena, struct graph *graph, struct error *error);
// "core/ucx": the id that names a node of the base, even where the stack has a ucx of its own.
// `node` belongs to the base's own graph.
const char *base_node_id(struct arena *arena, const struct graph *base, const struct node *node);
// Whether the name or id means this copy of a base's node. The copy always answers to "core/ucx".
// It also answers to "ucx", unless the stack has a node of the same id.
bool base_node_is_named(const struct node *node, const char *name);
// The line of the base's variant that best explains the node: the spec that limits it, else the
// spec that asks for it, else the root that needs it. `node` belongs to the base's own graph.
struct origin base_node_origin(const struct graph *base, const struct node *node);
