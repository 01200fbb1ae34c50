// Applies a recipe's `file` words, and checks its `noarch`.
#pragma once

#include "package/package.h"

// Fails if a pattern matches nothing, or if a file is setuid and the recipe does not say so.
bool file_rules_apply(struct package *package, struct error *error);
// Fails if a subpackage that is declared noarch has compiled code.
bool noarch_check(const struct package *package, struct error *error);
