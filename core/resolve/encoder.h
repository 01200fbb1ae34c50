// Writes clauses about nodes. The solver tries a clause's literals in order, so each clause starts
// with the literal that changes the least.
#pragma once

#include "resolve/problem.h"

struct encoder {
    struct problem *problem;
    struct arena *arena;
    literal_list clause; // the clause being written
};

// Adds a literal to the clause being written, as one more way to meet that clause.
void allow(struct encoder *encoder, struct literal literal);
// Lets the clause being written be met by the package being absent, or not fitting the spec.
void allow_mismatch(struct encoder *encoder, const struct package_state *package,
                    const struct spec *spec);
void end_clause(struct encoder *encoder);
// Ends the clause being written with these two literals.
void add_either(struct encoder *encoder, struct literal first, struct literal second);
// Demands that the package is in the graph and fits the spec, unless `dropped` or `unless` holds.
void require(struct encoder *encoder, struct literal dropped, struct literal unless,
             const struct package_state *package, const struct spec *spec);

// Registers a constraint, and returns the literal "this constraint is switched off". Each clause of
// the constraint includes that literal, so it binds only while the constraint is assumed.
struct literal add_constraint(struct encoder *encoder, struct constraint constraint);

struct literal absent(struct encoder *encoder, const struct package_state *package);
struct literal feature_is(const struct package_state *package, const char *name, bool on);
