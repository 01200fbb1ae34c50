// A shell, or one command, in a build's sandbox.
#pragma once

#include "shell/open_tree.h"

// With no command, it runs an interactive shell. `*status` is the exit code.
bool shell_run(const struct open_tree *tree, strings command, int *status, struct error *error);
