// What the gate is asked, and what it tells about a publication that passes.
#pragma once

#include "fetch/source.h"
#include "model/request.h"
#include "repository/record.h"

// Another variant's repository for the same target, in the same --out.
struct neighbour {
    const char *variant;
    struct record record;
};

struct gate_request {
    const char *shown; // the repository's folder, for messages
    const char *arch;
    // `after` begins with the entries of `before`. See publication_load_details for their details.
    const struct record *before, *after;
    strings published; // the names of the source packages that this run publishes, changed or not
    strings left_out;  // those that it would publish without --only
    VECTOR(struct neighbour) neighbours;
    VECTOR(struct node_class) classes;
    struct fetcher *fetcher; // for the classes' repositories
    // The rest is set by together.c. `base` is NULL unless the records join a base and a stack.
    const char *base;
    strings base_packages;                   // the names of the base's current source packages
    const char *standing_stack;              // the stack's variant, if only the base changes
    VECTOR(const struct record *) alongside; // other repositories that change in the same run
};

struct gate_report {
    strings losses;          // a line for each package that loses programs or features
    const char *distro_sync; // the command for nodes that cannot just upgrade; NULL if all can
};
