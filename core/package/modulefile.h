// Modulefiles, in the Tcl that both Lmod and Environment Modules read.
#pragma once

#include "package/package.h"

// Adds a build's modulefile. It sets no LD_LIBRARY_PATH, since every file has its RUNPATH.
void modulefile_add(struct package *package);
// The text of a compiler's modulefile, in a hierarchy.
const char *modulefile_of_compiler(struct arena *arena, const struct module *module,
                                   const struct compiler *compiler, const char *variant);
// Adds login scripts that put `root` in MODULEPATH. OpenHPC's Lmod and SUSE's do not search even
// the usual folder by themselves.
void module_path_scripts_add(struct package *package, const char *root);
