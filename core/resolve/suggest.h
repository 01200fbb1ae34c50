// Suggests changes to a request that has no answer. Each suggestion has been tried, and does
// resolve.
#pragma once

#include "resolve/problem.h"

struct suggestions {
    strings changes;
    bool cut_short; // the limit of SUGGESTION_STEPS left some changes untried
};

struct suggestions suggest_changes(const struct problem *problem, constraint_list culprits);
