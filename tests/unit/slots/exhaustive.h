// The rules of docs/resolving.md, applied to every combination of releases, features and edges.
#pragma once

#include "site_puzzle.h"

struct site_choice {
    uint8_t release[NODES]; // 0 if the node is absent
    bool on[NODES];
    uint32_t edges[NODES]; // bit N is an edge to node N
};
typedef VECTOR(struct site_choice) site_choices;

// Which constraints are enforced, each for one node. A constraint that is not can still bring in a
// node or a feature.
struct site_binding {
    bool statement[MOST_STATEMENTS][NODES];
    bool keeps_default[NODES];
    bool loads_one[NODES][PACKAGES];
};

// The nodes of a package that an edge from this node may lead to, in the order of the request.
struct ends {
    int nodes[SLOTS], count;
    bool have_slots;
};

struct ends ends_of(const struct site_puzzle *puzzle, int from, int package);
bool node_fits(const struct site_choice *choice, int node, struct pattern pattern);
// Whether this is a `depends` of the node's recipe, and its `when` holds.
bool rule_applies(const struct site_choice *choice, int node, const struct statement *rule);

site_choices every_solution(struct arena *arena, const struct site_puzzle *puzzle,
                            const struct site_binding *binding, size_t most);
// Keeps only the solutions that the order of preference ranks first. Exactly one should remain.
void keep_preferred(const struct site_puzzle *puzzle, site_choices *solutions);
