// From a request to a graph that has versions, features and edges, but no names yet.
#pragma once

#include "resolve/problem.h"

enum outcome { OUTCOME_ANSWER, OUTCOME_NO_ANSWER, OUTCOME_BAD_INPUT };

// Only OUTCOME_BAD_INPUT sets the error; a dependency cycle in the answer is one such.
// Without `reasons`, no node says why it is not the newest.
enum outcome answer_request(struct arena *arena, struct catalog *catalog,
                            const struct request *request, bool reasons, struct graph *graph,
                            struct error *error);
