// --changed-since: compares each cell with what it was at a git revision.
#pragma once

#include "cli/matrix/cells.h"

// Drops the cells whose builds, audits and packages would all be the same.
bool changes_narrow(const struct session *session, struct selection *selection,
                    struct error *error);
