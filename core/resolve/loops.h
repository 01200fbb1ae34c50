// Packages or features that are each other's only cause meet every clause, yet no root needs them.
#pragma once

#include "resolve/problem.h"

// Makes the solver refuse such candidates. A problem with no circle of causes pays nothing more.
void loops_guard(struct problem *problem);
