// Gives each node its module: a name, and a place in the variant's hierarchy.
#pragma once

#include "model/graph.h"

// The nodes must have their prefixes already. Fails if two modules would take one place.
bool module_names_assign(struct arena *arena, struct graph *graph, struct error *error);
