// The system packages that a build needs in the build root.
#pragma once

#include "model/plan.h"

// Returns the root's `base`, the recipe's `system` words that apply to the node, and the `system`
// fields of its compiler and of `source`. `source` may be NULL.
need_list needs_of_node(struct arena *arena, const struct build_root *root, const struct node *node,
                        const struct source *source);
// Adds only the needs that the node's recipe and its compiler state.
void needs_add_beyond_base(struct arena *arena, need_list *needs, const struct build_root *root,
                           const struct node *node);
// Whether a declared compiler takes the place of this system name, as its `fc` does of gfortran.
bool need_is_replaced(const char *name, const struct compiler *compiler);
void needs_add(struct arena *arena, need_list *needs, const struct build_root *root,
               const char *name);
strings needs_packages(struct arena *arena, need_list needs, const struct target *target); // sorted
