// Puts constraints into words: why a request has no answer, or why a package is not at its newest
// release.
#pragma once

#include "resolve/problem.h"

// `culprits` are constraints that cannot all hold. The text has a line for each, except that a
// package's many rules share one line.
const char *explain_failure(const struct problem *problem, constraint_list culprits);
// Sets the error of a search that was cut short, which names the packages in conflict. Returns
// false.
bool explain_limit(const struct problem *problem, struct error *error);
// One line that says why the package is not the newest, from the obstacles that choose_answer
// returned. This retracts all of the solver's assumptions.
const char *explain_not_newest(struct problem *problem, const struct package_state *package,
                               constraint_list obstacles);
