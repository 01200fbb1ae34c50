// The life of a build tree after its steps have stopped: it is kept for `shell`, and removed once
// nobody needs it. A package has one tree for each stack, whatever its recipe says.
#pragma once

#include "build/tree_record.h"
#include "schedule/task_graph.h"

enum { KEPT_TREE_DAYS = 14 }; // an unused tree is removed after this long

// The path of the package's kept tree. If there is none, the path where a build would make it.
const char *kept_tree_path(struct arena *arena, const struct plan *plan, const struct build *build);
// Readies the tree for a person to work in, and moves it if the plan says so. The caller holds the
// tree's lock. Returns where the tree is now.
const char *kept_tree_keep(struct arena *arena, const struct plan *plan,
                           const struct tree_record *record);
// Keeps the unsaved edits of a tree that is about to be removed, among the package's logs: as a
// patch, and as copies of the files that the patch leaves out.
bool kept_tree_save_edits(const char *tree, const struct progress *progress, struct error *error);
// Saves a tree's edits, and removes the tree and its record. The caller holds the tree's lock.
bool kept_tree_remove(const char *tree, const struct progress *progress, struct error *error);
// The same for a tree whose lock the caller lacks. A tree that is in use stays.
void kept_tree_remove_if_free(const struct plan *plan, const char *tree,
                              const struct progress *progress);
// Removes the trees that have not been used for KEPT_TREE_DAYS.
void kept_trees_expire(const struct plan *plan, const struct progress *progress);

// These two follow a task that works on a finished build: its audit, or its packaging.
void kept_tree_after_success(const struct task_context *context, const struct plan *plan,
                             const struct build *build);
// Adds the failure to the build's log, and the log and the tree to the error. Returns false.
bool kept_tree_after_failure(const struct task_context *context, const struct plan *plan,
                             const struct build *build, const char *phase, struct error *error);
