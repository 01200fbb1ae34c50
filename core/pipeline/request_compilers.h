// Learns the family and version of a request's compilers, before the solver runs.
#pragma once

#include "pipeline/project.h"

// Probes each compiler. A compiler that cannot be probed keeps the version that the variant gives,
// or else gets the lock's. With `only_resolves`, the build root's gcc is not probed, nor is any
// `cxx` or `fc`.
void request_compilers_learn(const struct project *project, bool only_resolves,
                             struct request *request);
