// A system's distribution, and the packages that are installed on it.
#pragma once

#include "model/target.h"
#include "util/text.h"

struct system_packages;

bool system_target(struct arena *arena, const char *root, struct target *target,
                   struct error *error);

// From dpkg's or rpm's database, through a cache under `home`. NULL on failure.
const struct system_packages *system_packages_read(struct arena *arena, const struct target *target,
                                                   const char *home, struct error *error);
strings system_query(struct arena *arena, const struct target *target); // a command
const struct system_packages *system_packages_parse(struct arena *arena, const char *its_output);
strings system_all_versions(struct arena *arena, const struct system_packages *installed);
bool system_has(const struct system_packages *installed, const char *package);
// "NAME VERSION" for the packages and all that they depend on, sorted.
strings system_versions(const struct system_packages *installed, strings packages);

const char *system_install_command(struct arena *arena, const struct target *target,
                                   strings packages);
