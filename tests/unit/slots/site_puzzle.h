// A small random problem with slots and compilers, which shares nothing with the resolver's model.
#pragma once

#include "util/text.h"

#include <stdint.h>

// Releases 1 to 4 are 1.0, 1.1, 2.0 and 2.1. Slot 0 is the node with no slot. Compiler 0 is the
// build root's gcc, and compiler 1 is a declared clang.
enum {
    PACKAGES = 4,
    RELEASES = 4,
    SLOTS = 3,
    COMPILERS = 2,
    NODES = PACKAGES * SLOTS * COMPILERS,
    MOST_STATEMENTS = 20,
    EVERY_RELEASE = (2 << RELEASES) - 2,
    ANY = -1,
};

static inline int node_at(int package, int slot, int compiler)
{
    return (package * SLOTS + slot) * COMPILERS + compiler;
}

static inline int package_of(int node)
{
    return node / (SLOTS * COMPILERS);
}

static inline int slot_of(int node)
{
    return node / COMPILERS % SLOTS;
}

static inline int compiler_of(int node)
{
    return node % COMPILERS;
}

// Bit R is release R.
static inline unsigned releases_in(int slot)
{
    return slot ? 6U << 2 * (slot - 1) : EVERY_RELEASE;
}

// Each package has one feature, which is off by default.
struct pattern {
    int package;
    unsigned releases;
    int feature, compiler; // 0, 1 or ANY
};

enum statement_kind { ROOT, CONSTRAIN, DEPENDS, CONFLICTS };

// Statement N stands on line N + 1 of its file. A `conflicts` on its own package tests the
// compiler.
struct statement {
    enum statement_kind kind;
    struct pattern when, spec;
    int node;        // of a ROOT or CONSTRAIN; ANY for a CONSTRAIN with a bare name
    bool each, runs; // of a DEPENDS; `runs` is kind = "run", which loads nothing
};

struct site_puzzle {
    int statement_count;
    struct statement statements[MOST_STATEMENTS];
    bool compiler_bound[PACKAGES];
    int locked_release[NODES];        // or 0
    int locked_slot[NODES][PACKAGES]; // or ANY
};

typedef VECTOR(const struct statement) statement_list;

static inline statement_list statements_of(const struct site_puzzle *puzzle)
{
    return (statement_list){puzzle->statements, (size_t)puzzle->statement_count, 0};
}

struct site_puzzle site_puzzle_random(uint64_t seed);
const char *site_puzzle_recipe(struct arena *arena, const struct site_puzzle *puzzle, int package);
const char *site_puzzle_variant(struct arena *arena, const struct site_puzzle *puzzle);
const char *node_id(struct arena *arena, int node);
const char *release_text(struct arena *arena, int release);
