// Reads the matrix, and keeps the cells that the options ask for.
#pragma once

#include "cli/session.h"
#include "util/map.h"

struct selection {
    const char *file;
    cell_list all, cells;
    bool narrowed;
    struct map second_roots; // the names of cells whose distribution an earlier sandbox has too
};

// `session` is the command's own, and is not opened.
bool cells_select(const struct session *session, struct selection *selection, struct error *error);
// They differ only in features and versions.
bool cells_are_kin(const struct cell *one, const struct cell *other);
