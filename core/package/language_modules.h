// What a package's Python and Perl modules need on a node: their interpreter, and a search path.
#pragma once

#include "package/package.h"

// Adds the requirements on the interpreters, and fills in package->search_paths.
bool language_modules_add(struct package *package, const struct build_root *root,
                          struct error *error);
