// Has rpm's own parser check a spec file, expand its macros and decide its conditions. A spec can
// run shell, so rpmspec runs in the sandbox.
#pragma once

#include "model/root.h"

// What the expanded spec has in place of %_prefix, %_lib and %_sourcedir.
#define PREFIX_MARK "/__prefix__"
#define LIB_MARK "__lib__"
#define SOURCES_MARK "/build/spec/sources"
// What %_smp_mflags becomes, and %make_build has.
#define PARALLEL_MARK "__parallel__"
// What the lines of %setup, %patch, %autosetup and %autopatch start with, in place of the %.
#define PREP_MARK "@prep@"
// What %prep becomes. After a real %prep, rpm 4.18 leaves the next section's first line out of its
// output.
#define PREP_LINE "%triggerin -- hpcbuild-prep"
// What %systemd_post and its relatives become. The units' names follow.
#define SERVICE_MARK ": units"
#define RESTART_MARK ": restarted units"

struct rpmspec_input {
    const char *shown; // the spec's name in messages
    const char *text;
    const char *folder;    // the spec may read the files here whose names are in its text
    int el;                // the major version of EL that the spec's conditions see
    strings with, without; // as rpmbuild's options of those names
    const struct build_root *root;
    bool isolated;
};

// Returns the expanded spec; NULL on failure. `work` is a new folder.
const char *rpmspec_expand(struct arena *arena, const struct rpmspec_input *input, const char *work,
                           struct error *error);
