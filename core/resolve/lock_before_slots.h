// Reads a lock that was written before a package had slots. The slot that has the locked version
// takes the package's place, so that making slots moves no version and no dependent.
#pragma once

#include "resolve/problem.h"

// What such a lock says, in the ids that the nodes have now.
struct inherited_lock {
    VECTOR(struct locked_version) versions;
    VECTOR(struct locked_slot) slots;
};

struct inherited_lock lock_before_slots(const struct problem *problem);
