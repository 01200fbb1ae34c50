// The build tree that `shell` works in.
#pragma once

#include "build/tree_record.h"
#include "schedule/task_graph.h"

struct open_tree {
    struct task_context context;
    const struct plan *plan;
    const struct build *build; // as the recipe has it now, which may not be how the tree was made
    struct tree_record record;
    int lock;
};

// Opens the kept tree. If there is none, or if `fresh` is set, it makes one with the patches
// applied. Call open_tree_close after a failure too.
bool open_tree_begin(struct open_tree *tree, bool fresh, struct error *error);
void open_tree_close(struct open_tree *tree);

// Whether the recipe has another source or other patches than the tree was made from.
bool open_tree_source_differs(const struct open_tree *tree);
// The patch that did not apply, or NULL.
const struct planned_patch *open_tree_failed_patch(const struct open_tree *tree);
// Copies a finished build's files into the tree's $DESTDIR, which must be absent.
bool open_tree_restore_destdir(const struct open_tree *tree, const char *files,
                               struct error *error);
