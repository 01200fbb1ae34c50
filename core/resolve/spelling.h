// A misspelt name in a request would match nothing, and so pass in silence.
#pragma once

#include "recipes/catalog.h"

// Checks `with`, `without`, `constrain` and `external`. The error is an ERROR_INPUT.
bool spelling_check(struct catalog *catalog, const struct request *request,
                    const struct graph *answer, struct error *error);
