// Runs the solver on a request. The resulting graph has versions, features and edges, but no RPM
// names or prefixes yet.
#pragma once

#include "resolve/problem.h"

enum outcome {
    OUTCOME_ANSWER,
    OUTCOME_NO_ANSWER,
    OUTCOME_ERROR, // bad input, a dependency cycle in the answer, or the end of the search's budget
};

// Only OUTCOME_ERROR sets the error. If `reasons` is true, each node that is not the newest release
// gets its `why_not_newest`.
enum outcome answer_request(struct arena *arena, struct catalog *catalog,
                            const struct request *request, struct budgets *budgets, bool reasons,
                            struct graph *graph, struct error *error);
