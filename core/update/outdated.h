// `outdated`: compares a stack's versions with the releases that upstream has tagged.
#pragma once

#include "pipeline/project.h"

struct newer_release {
    const char *version; // NULL if none is newer than the node's
    bool in_recipe;      // else `bump` must add it first
};

struct outdated_node {
    const struct node *node;
    const char *series; // 4.1 for the version 4.1.8, and 4 for the version 4.1
    struct newer_release in_series, overall;
    bool asked;          // upstream answered; else only the recipe's releases were compared
    const char *failure; // why upstream gave no answer; NULL if it did, or if the recipe names none
};
typedef VECTOR(struct outdated_node) outdated_nodes;

// Has an item for each of `nodes` that hpcbuild builds and ships. Pre-releases are left out.
outdated_nodes outdated_find(struct fetcher *fetcher, node_list nodes);
