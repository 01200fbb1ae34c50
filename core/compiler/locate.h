// Finds a compiler's prefix on this host, and the run-time libraries in it. Nothing is run.
#pragma once

#include "model/compiler.h"
#include "model/target.h"

// Sets `found_in`, `mounts` and `runtime_folders`, if the compiler has a prefix and this host has
// that prefix. A prefix in a pinned build root is preferred to the host's. Sets `probe_failure` if
// the prefix or the binutils are missing. Unless `will_compile`, the mounts serve only the probe.
void compiler_locate(struct arena *arena, const struct target *target, bool will_compile,
                     struct compiler *compiler);
