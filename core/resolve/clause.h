// Variables with small finite domains, and clauses over them. Nothing here knows of packages.
#pragma once

#include "resolve/value_set.h"
#include "util/arena.h"

// "The variable has one of these values."
struct literal {
    struct variable *variable;
    const value_word *values;
};
typedef VECTOR(struct literal) literal_list;

// At least one of its literals holds. No two are about the same variable.
struct clause {
    size_t count;
    struct literal literals[];
};

struct variable {
    size_t size, width;                    // its values are 0 to size - 1
    value_word *domain;                    // those still possible
    size_t value;                          // in the solver's present candidate; always in `domain`
    size_t solved;                         // in the last solution found
    VECTOR(const struct clause *) clauses; // each that names it
    size_t last_step;                      // that narrowed it, counted from 1; 0 if none has
    size_t slot;                           // scratch for clause_merge
    bool unchecked, moved;                 // it is on the solver's list of that name
};

struct variable *variable_new(struct arena *arena, size_t size);

struct literal literal_is(struct arena *arena, struct variable *variable, size_t value);
struct literal literal_flag(struct variable *variable, bool on); // of a variable with two values
struct literal literal_not(struct arena *arena, struct literal literal);
struct literal literal_either(struct arena *arena, struct literal left, struct literal right);
struct literal literal_both(struct arena *arena, struct literal left, struct literal right);
bool literal_is_empty(struct literal literal);

static inline bool literal_holds(struct literal literal) // in the candidate
{
    return set_has(literal.values, literal.variable->value);
}

static inline bool literal_possible(struct literal literal)
{
    return sets_meet(literal.values, literal.variable->domain, literal.variable->width);
}

// Joins the literals that share a variable, and drops empty ones. The order is kept.
void clause_merge(struct arena *arena, literal_list *literals);
// Merges the literals, and lists a copy of them with each of their variables.
const struct clause *clause_add(struct arena *arena, literal_list *literals);
bool clause_holds(const struct clause *clause); // in the candidate

// Whether the candidate would still meet every clause with this one value changed.
bool variable_could_be(struct variable *variable, size_t value);
