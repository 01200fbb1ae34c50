// Changes to a request that has no answer, each of which was tried and has one.
#pragma once

#include "resolve/problem.h"

struct suggestion {
    const char *text;
    struct request request; // as it was tried
};
typedef VECTOR(struct suggestion) suggestion_list;

suggestion_list suggest_changes(const struct problem *problem, constraint_list culprits);
