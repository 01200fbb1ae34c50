// modules-VARIANT, the package through which users reach the modules of a variant that says
// `modules`. It has the login scripts, and in a hierarchy the compilers' modules.
#pragma once

#include "package/package.h"

// Sets all but the date. The package depends on the variant alone, so all flavours share it.
struct source_package *modules_package_describe(struct arena *arena, const struct request *request);
void modules_package_add_files(struct package *package);
