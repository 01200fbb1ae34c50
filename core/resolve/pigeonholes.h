// Refutes by counting what a search would take years to refute: more packages than places.
//
// A *hole* is a set of values that all exclude each other, such as the releases of ten packages
// that each need a different version of one library. A *pigeon* is a variable. Each pigeon needs a
// hole of its own.
#pragma once

#include "resolve/budget.h"
#include "resolve/clause.h"

struct pigeonholes;

// Sorts the variables' values into holes. No guess may be in force. Each attempt sorts them in
// another way than the attempt before.
struct pigeonholes *pigeonholes_find(struct arena *arena, variable_list variables, unsigned attempt,
                                     struct budget *budget);

// The holes rest on some of the solver's assumptions. The first literal of this clause says that
// the holes are valid, and each other literal says that one of those assumptions is gone.
const struct clause *pigeonholes_premise(const struct pigeonholes *holes);

// Call this only while the holes are valid. If some pigeons have too few holes left in their
// domains, returns a clause that says so, and that has no possible literal. Otherwise returns NULL.
const struct clause *pigeonholes_check(struct pigeonholes *holes, struct budget *budget);
