// Applies a variant's network policy to the paths that the graph's recipes declare.
#pragma once

#include "model/graph.h"

struct network_row {
    const struct node *node;
    const char *path;
    bool closed;
    strings settings; // KEY=VALUE; what closes it
    const char *file; // where they go, absolute; NULL for the environment
    const char *why;  // it stays open
};
typedef VECTOR(struct network_row) network_row_list;

// One for each path that could reach something avoided.
network_row_list network_rows(struct arena *arena, const struct graph *graph);
const char *network_table(struct arena *arena, const struct graph *graph); // "" with no rows

// An ERROR_INPUT for an avoided library or port that nothing else knows.
bool network_check(const struct graph *graph, struct error *error);

struct network_file {
    const struct node *node; // whose settings these are; it may be an external
    const char *path;        // absolute, as installed
    const char *text;
};
typedef VECTOR(struct network_file) network_file_list;

// None without a policy. Runs network_check first.
bool network_files(struct arena *arena, const struct graph *graph, network_file_list *files,
                   struct error *error);
