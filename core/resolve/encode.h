// Translates the request and the recipes into the solver's clauses. Each rule also becomes a
// constraint, which an explanation can cite.
#pragma once

#include "resolve/reachable.h"

// Loads the recipes that the request reaches, and makes the problem. NULL on failure, which is an
// ERROR_INPUT.
struct problem *problem_new(struct arena *arena, struct catalog *catalog,
                            const struct request *request, enum reach reach, struct budget *budget,
                            struct error *error);
