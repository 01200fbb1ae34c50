// The values that each package and feature can take.
#pragma once

#include "resolve/problem.h"

void domains_create(struct problem *problem);

// "The package is there, at a version in this range."
struct literal package_within(struct arena *arena, const struct package *package,
                              version_range range);
// The value for exactly this version, or ABSENT.
size_t package_value(const struct package *package, const char *version);
const char *package_version(const struct package *package, size_t value);
bool package_is_unbound(const struct package *package); // an external of unknown version
