// Finds words of a variant that could have no effect, because only its base has their package.
#pragma once

#include "pipeline/project.h"

// Fails with ERROR_INPUT at the first such `amend`, `package` or `build_against`.
bool base_words_check(const struct project *project, const struct graph *graph,
                      struct error *error);
