// A build root, as a file in sandboxes/ describes it.
#pragma once

#include "model/recipe.h"

struct build_root {
    const char *name, *summary;
    strings etc;  // patterns for the parts of /etc that builds see
    strings base; // system names that every build has
    VECTOR(struct system_need) provides;
};

// The recipe's own description if it gives one, else the root's; else the bare need, whose name
// is then taken to be its package's.
const struct system_need *root_describe(const struct build_root *root,
                                        const struct system_need *need);
strings system_need_packages(struct arena *arena, const struct system_need *need,
                             const struct target *target);
