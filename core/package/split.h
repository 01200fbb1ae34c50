// Assigns files and folders to subpackages.
#pragma once

#include "package/package.h"

// Adds what the build installed.
bool split_files(struct package *package, struct error *error);
// The subpackage that a file or folder of the build belongs in.
struct subpackage *split_choose(struct package *package, const struct package_file *file);
// An absolute path as a recipe's relative patterns name it: "lib/x" for PREFIX/lib64/x, and "etc/x"
// for /etc/x.
const char *split_recipe_path(const struct package *package, const char *path);
// Drops the empty subpackages, and gives each other one its list of files with the folders above
// them. No file is added after this.
void split_finish(struct package *package);
