// `new`: writes a first recipe for a source archive or a spec file.
#pragma once

#include "fetch/archive_info.h"
#include "pipeline/project.h"

struct new_options {
    const char *given;     // the URL or path of an archive, or the path of a spec file
    const char *name;      // NULL takes the name from the spec or the archive
    const char *folder;    // where the recipe goes
    strings with, without; // for a spec, as rpmbuild's options of those names
    bool no_spec;          // ignore a spec file in the archive
};

struct new_recipe {
    struct source source;
    struct archive_info archive;
    const char *path; // of the recipe's file
    const char *spec; // the spec file that it was drafted from; or NULL
    strings notes;    // what the recipe does not carry over from that spec
};

// The recipe never replaces or hides a recipe that the project has.
bool new_recipe_write(struct runtime *runtime, const struct project_options *project,
                      const struct new_options *options, struct new_recipe *recipe,
                      struct error *error);
