// The rules of docs/resolving.md, applied to every combination of versions and features.
#pragma once

#include "puzzle.h"

struct choice {
    int version[MOST_PACKAGES]; // 0 if it is absent
    unsigned on[MOST_PACKAGES];
};
typedef VECTOR(struct choice) choices;

// The constraints that must hold. One that need not can still bring a package or feature in.
struct binding {
    bool statement[MOST_STATEMENTS];
    bool declared[MOST_PACKAGES][FEATURES];
    bool keeps_default[MOST_PACKAGES][FEATURES][2]; // by the default's value
};

choices brute_force_solutions(struct arena *arena, const struct puzzle *puzzle,
                              const struct binding *binding, size_t most);
// Leaves those that the order of preference does not tell apart, which should be one.
void brute_force_prefer(const struct puzzle *puzzle, choices *solutions);
