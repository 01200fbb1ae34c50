// What a package puts outside its prefix: units, accounts, folders, configuration and links.
// Only one variant on a node can have those paths, so they stay out of the main subpackage.
#pragma once

#include "package/package.h"

bool system_files_add(struct package *package, struct error *error);
// Adds the files that create accounts and folders at boot. Call it once all owners are known.
void system_files_finish(struct package *package);
// Gives the subpackage for system files, and makes it conflict with others that have those files.
// A NULL `suffix` is the usual one.
struct subpackage *system_files_subpackage(struct package *package, const char *suffix);
// What a node has if some package gives it this subpackage's system files: a capability that all
// variants and flavours provide, or else the distribution's package.
struct relation system_files_claim(const struct package *package, const char *suffix);
