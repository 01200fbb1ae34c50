// Constraints in words.
#pragma once

#include "resolve/problem.h"

// `culprits` is a minimal set that cannot hold. The text has a line for each.
const char *explain_failure(const struct problem *problem, constraint_list culprits);
// One line, from what choose_answer found. It retracts all that was assumed.
const char *explain_not_newest(struct problem *problem, const struct package *package,
                               constraint_list obstacles);
