// A compiler that builds nodes: one that a variant declares, or the build root's own gcc.
#pragma once

#include "model/layout.h"
#include "model/origin.h"
#include "model/range.h"

// The system name of the build root's Fortran compiler. A recipe that needs it compiles Fortran.
#define FORTRAN_NEED "fortran"

enum compiler_family { FAMILY_GCC, FAMILY_CLANG, FAMILY_INTEL, FAMILY_NVHPC, FAMILY_UNKNOWN };

// A struct of zeros is the build root's gcc, of unknown version.
struct compiler {
    const char *name;          // as in `%NAME`; NULL for the build root's gcc
    const char *prefix;        // NULL if the programs are in the build root's PATH
    const char *cc, *cxx, *fc; // the programs' names; `cxx` and `fc` may be NULL
    const char *binutils;      // the prefix of the assembler and linker that it needs, or NULL
    strings system;            // the system names that put the programs in the build root
    const char *rpm;           // the package that has the run-time libraries on the nodes
    bool no_rpm;               // `rpm = false`
    const char *module;        // the site's own module for this compiler, or NULL
    struct origin origin;
    // Probed, locked or given. Until then, the family is a guess from the name of `cc`.
    enum compiler_family family;
    const char *version;                        // NULL while unknown
    enum compiler_family cxx_family, fc_family; // a site may pair clang with gfortran
    // Set by compiler_locate and compiler_probe.
    const char *found_in;    // where this host has the prefix; NULL if it has none
    mount_list mounts;       // the prefix, the binutils, and the libraries that their programs load
    strings runtime_folders; // the folders in the prefix that have run-time libraries
    bool probed;
    const char *probe_failure; // NULL if the probe succeeded, or was not tried
};
typedef VECTOR(struct compiler) compiler_list;

const char *compiler_family_name(enum compiler_family family); // "gcc"; NULL for FAMILY_UNKNOWN
enum compiler_family compiler_family_parse(const char *name);  // or FAMILY_UNKNOWN

// The answer to a recipe's `%FAMILY RANGE`.
enum compiler_fit { COMPILER_DIFFERS, COMPILER_FITS, COMPILER_MAY_FIT };
// COMPILER_MAY_FIT means that the answer depends on a family or version that is still unknown.
enum compiler_fit compiler_fit(const struct compiler *compiler, enum compiler_family family,
                               version_range range);

// "gcc 12.2.0" for the build root's gcc, and "%new (gcc 15.2.0)" for a declared compiler.
const char *compiler_text(struct arena *arena, const struct compiler *compiler);
// What a build gets as CC, given `compiler->cc`: a full path, or a name that PATH finds.
const char *compiler_program(struct arena *arena, const struct compiler *compiler,
                             const char *program);
// The linker flags with which a program finds the run-time libraries; "" if it needs none.
const char *compiler_runpath_flags(struct arena *arena, const struct compiler *compiler);
// Whether the name is the soname of a compiler's run-time library, such as libgfortran.so.5.
bool is_runtime_soname(const char *name);
