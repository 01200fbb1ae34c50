// Environment modules as data: what a variant's `modules` word says, and where each module goes.
#pragma once

#include "model/compiler.h"

// The folder that EL's module systems search by themselves.
#define USUAL_MODULE_ROOT "/usr/share/modulefiles"

// A variant's `modules`. Without the word, all fields are zero.
struct module_scheme {
    const char *root; // the folder that is in MODULEPATH at login
    const char *name; // a pattern such as "{name}/{version}"; NULL names a module like its prefix
    bool hierarchy;
    struct origin origin;
};

// One modulefile. All fields but the first two may be NULL.
struct module {
    const char *name;    // what users load; NULL if there is no module
    const char *folder;  // the entry of MODULEPATH that has the module
    const char *family;  // a user can have only one module of a family loaded
    const char *parent;  // the module that adds `folder` to MODULEPATH
    const char *reveals; // the folder that this module adds to MODULEPATH
    const char *loads;   // the site's own module of a compiler
    // What the module's RPM requires so that users can reach it, if the variant says `modules`.
    const char *needs;
};

// What the placeholders of a pattern stand for.
struct module_name_parts {
    const char *name, *version, *slot, *compiler, *variant;
};

const char *module_name_expand(struct arena *arena, const char *pattern,
                               const struct module_name_parts *parts);
const char *module_path(struct arena *arena, const struct module *module); // of its file
// "app" for "app/1.0". Lmod loads one module of a short name at a time.
const char *module_short_name(struct arena *arena, const char *name);
const char *module_package_name(struct arena *arena, const char *variant); // "modules-site"
// That package provides this for each folder that it lets users reach.
const char *module_folder_capability(struct arena *arena, const char *variant, const char *folder);

// The compiler's name in modules' names and folders. The build root's compiler is "gcc".
const char *module_compiler_name(const struct compiler *compiler);
// The module through which a hierarchy reveals what this compiler built.
struct module module_of_compiler(struct arena *arena, const struct module_scheme *scheme,
                                 const char *variant, const struct compiler *compiler);
// The folder that an MPI's module reveals. `mpi` is the MPI's name with its slot and flavour.
const char *module_folder_of_mpi(struct arena *arena, const struct module_scheme *scheme,
                                 const char *variant, const struct compiler *compiler,
                                 const char *mpi);
