// Turns the variant and the command line's changes into the request that the solver answers.
#pragma once

#include "pipeline/kept_releases.h"

struct request_options {
    strings specs; // more roots
    strings with, without;
    strings externals; // each NAME=PREFIX or NAME=VERSION
    strings pins;
    bool gcc_from_lock; // the answer must not depend on this host's gcc, which is not probed
    bool in_matrix;     // all cells get the same --external, so this stack need not use it
    bool is_base;       // another variant builds on the answer
    struct rebuild_options rebuild;
};

struct stack_request {
    struct request request;
    struct request variant; // the variant with only --pin applied; flavours are named against it
};

// Also probes the externals and compilers, and reads the lock's versions and the node classes. NULL
// on failure.
struct stack_request *stack_request_make(const struct project *project,
                                         const struct request_options *options,
                                         struct error *error);
// Runs the solver, and adds the earlier releases that the lock keeps. With --locked, it then checks
// the answer against the lock.
bool stack_request_resolve(const struct project *project, const struct request_options *options,
                           const struct stack_request *request, struct graph *graph,
                           struct error *error);
// The options with which another hpcbuild command opens this project and makes this request.
// The specs are left out.
strings stack_request_arguments(const struct project *project,
                                const struct request_options *options);
// The nodes that a name or an id means. If there is none, sets an error that lists the ids.
node_list stack_nodes(struct arena *arena, const struct graph *graph, const char *name,
                      struct error *error);
// The same for a command that works on one node. NULL on failure.
const struct node *stack_node(struct arena *arena, const struct graph *graph, const char *name,
                              struct error *error);
// The nodes that --only names and all that they need, dependencies first. No names means all nodes
// but the kept releases that nothing is built against.
bool stack_select(struct arena *arena, const struct graph *graph, strings only, node_list *nodes,
                  struct error *error);
