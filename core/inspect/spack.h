// `export spack`: a stack as the externals of Spack's packages.yaml.
#pragma once

#include "model/graph.h"

// The text of the file, for Spack 1.1 and later. NULL if a compiler or external of the stack has
// no known version, since Spack takes only exact ones.
const char *spack_packages_yaml(struct arena *arena, const struct graph *graph,
                                struct error *error);
