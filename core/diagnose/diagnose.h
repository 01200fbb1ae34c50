// Finds the lines that say why a build step failed.
#pragma once

#include "util/text.h"

// `output` is all that the failed step printed, and `tree` is its /build as this host sees it.
// The result is a few lines, with no indent.
strings diagnose_step(struct arena *arena, const char *output, const char *tree);
