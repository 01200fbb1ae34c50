// Finds which values of different variables exclude each other, by following each value's direct
// consequences.
#pragma once

#include "resolve/budget.h"
#include "resolve/clause.h"

struct exclusions {
    // The values of all the variables are numbered in one row. `first` holds the number of each
    // variable's value 0, and `owner` holds the index of each value's variable.
    size_t count, *first, *owner;
    value_word **excluded; // for each value, the set of the values that cannot hold with it
    // The exclusions rest on the present state of some two-valued variables, such as constraints
    // that are assumed. They are valid as long as none of these literals holds.
    literal_list unless;
};

// No guess may be in force. Of the variables' present domains, only the two-valued ones are used.
// So the result stays valid while the solver tries one release after another.
struct exclusions exclusions_find(struct arena *arena, variable_list variables,
                                  struct budget *budget);
