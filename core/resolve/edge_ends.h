// Which nodes an edge may lead to. That follows from the request's slots, the dependent's compiler
// and the base, and never from the search.
#pragma once

#include "model/graph.h"

struct edge_end {
    struct identity identity;
    const struct node *fixed; // the base's node; NULL for a node of the request's own
};
typedef VECTOR(struct edge_end) edge_end_list;

// One end for each slot of the package. `compiler` is the name of the dependent's, or NULL.
edge_end_list edge_ends(struct arena *arena, const struct request *request,
                        const struct recipe *recipe, const char *compiler);
// The identity of the request's own node that has exactly the spec's name, slot and compiler.
struct identity own_identity(const struct request *request, const struct spec *spec);
// The request's `external` for this node, or NULL. An id counts before a bare name.
const struct external *external_of(const struct request *request, const struct identity *identity);
