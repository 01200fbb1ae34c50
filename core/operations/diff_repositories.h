// `diff A B`: what changes from one repository's current packages to another's.
#pragma once

#include "diff/changes.h"
#include "pipeline/runtime.h"

// Each place is a folder or a URL. The changes have their files and relations.
bool diff_repositories(struct runtime *runtime, const char *before, const char *after,
                       package_changes *changes, struct error *error);
