// What rpm runs on a node for a part's units, accounts and folders.
#pragma once

#include "package/contents.h"

#define UNIT_FOLDER "/usr/lib/systemd/system"

// The last line of each of its units, by which its scriptlets know them from another package's.
const char *scriptlets_unit_mark(struct arena *arena, const struct part *part);
void scriptlets_add(struct buffer *spec, const struct part *part, bool restart);
