// `update`: moves versions in the lock, and tells what that changes.
#pragma once

#include "pipeline/stack_request.h"

struct version_change {
    const char *id;
    const char *from, *to; // versions; NULL where the package is not in the stack
    strings details;       // what else differs, as in "+cuda" or "new source"
};

// A provider whose dependents stay built against an earlier release, or now cease to.
struct dependents_change {
    const char *id;
    const char *built_against; // the provider's version that they are built against
    const char *why_rebuilt;   // NULL if they stay
};

struct update_report {
    recipes_moves recipes;
    VECTOR(struct version_change) changes;
    VECTOR(struct dependents_change) dependents;
    strings rebuilt; // node ids
    strings held;    // a line for each package that is not at its newest release, saying why
    strings advisories;
};

// `words` are the command's NAMEs, each perhaps with a range. With none, every package moves.
// With `rebuild`, or with no words, the dependents of those packages do not stay.
// The lock is written, unless the project was opened with --locked.
bool update_lock(const struct project *project, const struct request_options *options,
                 strings words, bool rebuild, struct update_report *report, struct error *error);
