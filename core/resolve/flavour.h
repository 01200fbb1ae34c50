// Sets each node's flavour: how its features, and its dependencies', differ from what the variant
// gives without the command line's changes.
#pragma once

#include "recipes/catalog.h"
#include "resolve/budget.h"

// Fails only if the budget runs out.
bool flavours_assign(struct arena *arena, struct catalog *catalog,
                     const struct request *variant_request, struct budgets *budgets,
                     struct graph *graph, struct error *error);
