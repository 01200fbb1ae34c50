// A clause-learning search that answers many small questions about one set of clauses.
//
// The solver holds a candidate: one value for each variable. It starts from its last solution, and
// repairs only the clauses that a new assumption breaks. So the cost of a question depends on how
// much it changes, and not on the size of the problem. The first solution has every variable at 0,
// and each clause must allow that.
//
// Once its budget is used up, the solver answers "no" to every question that takes work, and the
// budget's `cut_short` is set.
#pragma once

#include "resolve/pigeonholes.h"

// One step of the search, which cut a variable's domain down to the values of `literal`.
struct narrowing {
    struct literal literal;
    // The clause that forced this step; NULL for a guess or an assumption.
    const struct clause *reason;
    const void *assumption;
    size_t level;    // how many guesses were in force
    size_t previous; // the variable's last_step before this one
    size_t saved;    // where the solver's `saved` holds the domain from before this step
    size_t visit;    // the last call of solver_blame that visited this step
};

typedef VECTOR(const void *) assumption_list;

struct solver {
    struct arena *arena;
    struct budget *budget;
    variable_list pigeons; // the variables that a long search counts; see pigeonholes.h
    // Called, if set, on a candidate that meets all clauses. To refuse the candidate, add and
    // return a clause that it breaks. To accept it, return NULL.
    const struct clause *(*veto)(void *context);
    void *context;
    // The rest is private.
    // Every step that is in force, oldest first.
    VECTOR(struct narrowing) trail;
    VECTOR(value_word) saved;
    size_t propagated, level, visit;
    // Variables whose clauses must be checked. Every clause that the candidate breaks mentions one
    // of them.
    variable_list unchecked;
    // Variables whose value has changed since the last solution.
    variable_list moved;
    size_t dead_ends, patience; // in this search; at `patience` dead ends, it looks for holes
    struct pigeonholes *holes;  // the latest that were found, or NULL
    unsigned attempts;          // at finding holes, in this search
    bool counting;              // `holes` is valid under the assumptions of this search
    literal_list learnt;
    const struct clause *failed_clause;
    struct narrowing failed_assumption;
};

// solver_assume adds an assumption, and draws its direct consequences. solver_satisfy then finds a
// full solution. Each returns false if the assumptions have no solution, and the caller must then
// call solver_retract.
bool solver_assume(struct solver *solver, struct literal literal, const void *assumption);
bool solver_satisfy(struct solver *solver);
// Call this after a failure, before solver_retract. Returns assumptions that are enough to cause
// the failure, or none if the search was cut short.
assumption_list solver_blame(struct solver *solver);

// solver_retract drops the assumptions made since a mark, and puts the last solution back as the
// candidate. Take a mark only while the candidate is a solution: at the start, or after a
// successful solver_satisfy, or after solver_retract.
size_t solver_mark(const struct solver *solver);
void solver_retract(struct solver *solver, size_t mark);

// Whether the literal holds in some solution. If so, the candidate becomes such a solution.
bool solver_allows(struct solver *solver, struct literal literal);
