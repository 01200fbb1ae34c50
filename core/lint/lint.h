// Finds the faults of recipes and variants that loading one file cannot show.
#pragma once

#include "recipes/catalog.h"
#include "util/map.h"

struct lint_problem {
    const char *kind; // as in "unknown-package"; docs/recipes.md lists them
    struct origin origin;
    const char *message;
};

struct lint {
    struct arena *arena;
    struct catalog *catalog;
    struct target target;
    VECTOR(struct lint_problem) problems;
    bool unreadable;     // some file does not load
    struct map reported; // so that each fault is told once
    struct map visits;   // of the search for cycles, by package
};

void lint_recipe(struct lint *lint, const char *name);
// Leaves the catalog with this variant's amendments.
void lint_variant(struct lint *lint, const char *name);
