// Finds the libraries that a compiler's programs load from outside its prefix. Spack, for one, puts
// the gmp and mpfr of a gcc in prefixes of their own, and names those in cc1's RPATH.
#pragma once

#include "model/compiler.h"

// Adds a mount for each such library. `found_in` must be set. Unless `will_compile`, only the
// programs that the variant names are read, which is enough for --version.
void compiler_mount_outside_libraries(struct arena *arena, bool will_compile,
                                      struct compiler *compiler);
