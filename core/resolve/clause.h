// Variables with small finite domains, and clauses over them. Nothing here knows of packages.
#pragma once

#include "resolve/value_set.h"
#include "util/arena.h"

// A literal is the statement that a variable has one of a set of values.
struct literal {
    struct variable *variable;
    const value_word *values;
};
typedef VECTOR(struct literal) literal_list;

// A clause demands that at least one of its literals holds. No two of them are about the same
// variable.
struct clause {
    size_t count;
    struct literal literals[];
};

struct variable {
    // The values are 0 to size - 1. A set of them takes `width` words.
    size_t size, width;
    value_word *domain; // the values that are still possible
    // Its value in the candidate, which is the assignment that the solver is trying. Always in
    // `domain`.
    size_t value;
    size_t solved;                         // its value in the last solution found
    VECTOR(const struct clause *) clauses; // every clause of the problem that mentions it
    // The learnt clauses that have this variable in their first or second literal.
    VECTOR(struct clause *) watchers;
    size_t dead_ends; // how many dead ends of the search this variable took part in
    // The number of the last step of the trail that narrowed `domain`, from 1; 0 if none has.
    size_t last_step;
    size_t slot; // scratch for clause_merge
    // Scratch for exclusions.c: the values that a probe leaves, or NULL; and the variable's place
    // in the table of exclusions, from 1.
    value_word *probed;
    size_t place;
    // Whether the variable is on the solver's lists with these names.
    bool unchecked, moved;
};

typedef VECTOR(struct variable *) variable_list;

struct variable *variable_new(struct arena *arena, size_t size);

struct literal literal_is(struct arena *arena, struct variable *variable, size_t value);
struct literal literal_flag(struct variable *variable, bool on); // for a two-valued variable
struct literal literal_not(struct arena *arena, struct literal literal);
struct literal literal_either(struct arena *arena, struct literal left, struct literal right);
struct literal literal_both(struct arena *arena, struct literal left, struct literal right);
bool literal_is_empty(struct literal literal);

// Whether the literal is true of the candidate.
static inline bool literal_holds(struct literal literal)
{
    return set_has(literal.values, literal.variable->value);
}

// Whether the variable's domain still has one of the literal's values.
static inline bool literal_possible(struct literal literal)
{
    return sets_meet(literal.values, literal.variable->domain, literal.variable->width);
}

// Joins the literals that share a variable, and drops empty ones. The order is kept.
void clause_merge(struct arena *arena, literal_list *literals);
// Makes a clause from the literals, after clause_merge.
struct clause *clause_new(struct arena *arena, literal_list *literals);
// As clause_new, and registers the clause with each of its variables.
const struct clause *clause_add(struct arena *arena, literal_list *literals);
bool clause_holds(const struct clause *clause); // whether the candidate meets the clause

// Whether the candidate would still meet every clause with this one value changed.
bool variable_could_be(struct variable *variable, size_t value);
