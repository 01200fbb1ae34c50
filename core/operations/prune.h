// `prune`: deletes the RPMs that no kept publication needs.
#pragma once

#include "operations/operation.h"

struct pruned {
    strings files; // their places in the repository; sorted
    long long bytes;
    size_t oldest_kept; // the number of a publication
};

// The caller sets the operation's `options` and `repository`.
bool prune_repository(struct operation *operation, struct pruned *pruned, struct error *error);
