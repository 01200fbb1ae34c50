// Finds the constraints that are at fault when a problem has no solution.
#pragma once

#include "resolve/problem.h"

// Call this right after problem_impose has failed. Returns constraints that cannot all hold; the
// list may include some that play no part.
constraint_list blame_failure(struct problem *problem);
// Reduces such a list to a minimal one: without any one of its constraints, the rest can hold. This
// retracts all of the solver's assumptions. If the budget is cut short, the list stays as it was.
constraint_list blame_minimal(struct problem *problem, constraint_list suspects);
