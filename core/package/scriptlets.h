// The scripts that rpm runs on a node for a subpackage's services, accounts and folders, and the
// recipe's own scriptlets.
#pragma once

#include "package/package.h"

#define UNIT_FOLDER "/usr/lib/systemd/system"

void scriptlets_add(struct package *package);
// A Lua expression for the text. It has no "%", and no line break.
const char *lua_quoted_text(struct arena *arena, const char *text);

// The last line of each of the subpackage's units. Its scripts tell them from another package's by
// this line.
const char *scriptlets_unit_mark(struct arena *arena, const struct subpackage *subpackage);
// The subpackage's file in sysusers.d.
const char *accounts_path(struct arena *arena, const struct subpackage *subpackage);
// Shell text that creates a recipe's `folder`, and sets its owner and mode.
const char *folder_command(struct arena *arena, const struct system_file *folder);
