// Checks the names in a request. A misspelt name would otherwise match nothing, and be ignored in
// silence.
#pragma once

#include "recipes/catalog.h"

// Checks `with`, `without`, `constrain`, `build_against` and `external`. The error is an
// ERROR_INPUT.
bool spelling_check(struct catalog *catalog, const struct request *request,
                    const struct graph *answer, struct error *error);
// Sets an ERROR_INPUT at `origin` if the spec names a compiler that the request does not declare.
bool spelling_check_compiler(const struct request *request, const struct spec *spec,
                             struct origin origin, struct error *error);
