// A build's key: the hash of everything that the build stage receives, less this host's paths.
#pragma once

#include "model/plan.h"
#include "sandbox/system.h"

// Returns the canonical JSON whose hash is the build's key. Every other field of the build must be
// final, and the builds of `closure` must have their keys.
const char *build_key_inputs(struct arena *arena, const struct plan *plan,
                             const struct system_packages *installed, node_list closure,
                             const struct build *build);
