// The text of a first recipe for an archive that has no spec file.
#pragma once

#include "fetch/archive_info.h"

// `release` is the text of that word. The archive's build system must be known.
const char *plain_recipe_text(struct arena *arena, const struct archive_info *archive,
                              const char *release);
const char *build_system_name(enum build_system build_system); // such as "cmake"; NULL if unknown
