// Why one release of a package differs from another, from the inputs that their keys are hashes of.
#pragma once

#include "repository/record.h"

struct change_reason {
    const char *word; // for programs, as in "dependencies"
    const char *text; // for people, as in "dependencies (hwloc, pmix)"
};
typedef VECTOR(struct change_reason) change_reasons;

// Whether the two come from different builds. If not, only their packaging differs.
bool reasons_is_rebuilt(struct arena *arena, const struct record_entry *from,
                        const struct record_entry *to);
// Never empty.
change_reasons reasons_find(struct arena *arena, const struct record_entry *from,
                            const struct record_entry *to);
