// A clause-learning search that answers many small questions about one set of clauses.
//
// It keeps its last solution, and repairs only what a new assumption breaks. So a question costs
// as much as it changes, however large the problem is. The first solution is every variable at 0,
// which each clause must allow.
#pragma once

#include "resolve/clause.h"

// One narrowing of one variable.
struct narrowing {
    struct literal literal;
    const struct clause *reason; // that forced it; NULL for a guess or an assumption
    const void *assumption;
    size_t level;    // the guesses so far
    size_t previous; // the variable's last_step before this one
    size_t saved;    // where its domain before this step is in `saved`
    size_t visit;    // the last solver_blame that saw it
};

typedef VECTOR(const void *) assumption_list;

struct solver {
    struct arena *arena;
    // May refuse a candidate that meets all clauses, by adding and returning one that it breaks.
    const struct clause *(*veto)(void *context);
    void *context;
    // The rest is private.
    VECTOR(struct narrowing) trail;
    VECTOR(value_word) saved;
    size_t propagated, level, visit;
    VECTOR(struct variable *) unchecked; // a clause that the candidate breaks names one of these
    VECTOR(struct variable *) moved;     // since the last solution
    literal_list learnt;
    const struct clause *failed_clause;
    struct narrowing failed_assumption;
};

// Both return false if the assumptions so far have no solution, and solver_retract must follow.
bool solver_assume(struct solver *solver, struct literal literal, const void *assumption);
bool solver_satisfy(struct solver *solver);
// Between a failure and solver_retract: assumptions that are enough to cause it.
assumption_list solver_blame(struct solver *solver);

// Take a mark only while the candidate is a solution: at the start, or after solver_satisfy
// succeeded, or after solver_retract, which goes back to the last solution.
size_t solver_mark(const struct solver *solver);
void solver_retract(struct solver *solver, size_t mark);

// Whether some solution has it. If so, the candidate is now such a one.
bool solver_allows(struct solver *solver, struct literal literal);
