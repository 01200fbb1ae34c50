// Which constraints are at fault when there is no solution.
#pragma once

#include "resolve/problem.h"

// Right after problem_impose has failed: constraints that cannot all hold, perhaps with some spare.
constraint_list blame_failure(struct problem *problem);
// Cuts such a list down until none can be spared. It retracts all that was assumed.
constraint_list blame_minimal(struct problem *problem, constraint_list suspects);
