// The order of preference: which of a problem's solutions is the answer.
#pragma once

#include "resolve/problem.h"

// For a problem whose constraints are imposed; its candidate ends up as the answer. Returns, by
// package index, constraints that together rule out the newest release, if any do.
constraint_list *choose_answer(struct problem *problem);
