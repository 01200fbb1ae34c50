// A build tree is the folder that a build sees as /build. It has source/, patches/ and stage/.
#pragma once

#include "model/plan.h"
#include "sandbox/sandbox.h"
#include "util/progress.h"

enum { TREE_HASH_DIGITS = 16 }; // a tree's name ends in a dash and this many hex digits

// The path depends on the project, and on the versions and features of the node and of all that it
// needs. It does not depend on the build's key, so an edit of the recipe leads to the same tree.
const char *build_tree_path(struct arena *arena, const struct plan *plan,
                            const struct build *build);
// Creates the scratch folder, and refuses one that another user has made.
bool build_tree_prepare_scratch(struct arena *arena, const char *scratch, struct error *error);
// Waits for any shell or other run that works in the tree. The caller closes `*lock`.
bool build_tree_lock(const struct plan *plan, const char *tree, const struct progress *progress,
                     const char *subject, int *lock, struct error *error);
// Whether another process has the tree's lock. Asking would release a lock of this process.
bool build_tree_is_in_use(const struct plan *plan, const char *tree);
// Replaces an old build tree. Neither the user's umask nor the scratch folder's ACLs show in it.
bool build_tree_create(struct arena *arena, const struct plan *plan, const struct build *build,
                       const char *top, struct error *error);
bool build_tree_empty_destdir(struct arena *arena, const struct plan *plan, const char *tree,
                              struct error *error);
struct sandbox build_tree_sandbox(struct arena *arena, const struct plan *plan,
                                  const struct build *build, const char *tree);
