// Changes to a request that has no answer, each of which was tried and has one.
#pragma once

#include "resolve/problem.h"

strings suggest_changes(const struct problem *problem, constraint_list culprits);
