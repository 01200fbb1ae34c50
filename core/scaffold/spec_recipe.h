// Turns a spec file into the text of a recipe.
#pragma once

#include "fetch/archive_info.h"
#include "pipeline/project.h"
#include "scaffold/draft_sources.h"

struct spec_origin {
    const char *path;           // of NAME.spec, or of its template NAME.spec.in
    const char *shown;          // its name in messages
    const char *name, *version; // for a template's @NAME@ and @VERSION@; either may be NULL
    strings with, without;      // as rpmbuild's options of those names
};

// The spec or template of the package `name` in an unpacked archive, relative to `top`; or NULL.
const char *spec_find(struct arena *arena, const char *top, const char *name);

// Starts a draft, with the parsed spec and notes on how it was read. `work` is a new folder.
bool spec_recipe_start(const struct project *project, const struct spec_origin *origin,
                       const char *work, struct draft *draft, struct error *error);
// Returns the whole recipe. `release` is the text of that word. `has_main_source` tells whether
// the release stands for the spec's Source0. The files that the recipe needs are added to `copies`.
const char *spec_recipe_text(struct draft *draft, const struct spec_origin *origin,
                             const char *release, enum build_system build_system,
                             bool has_main_source, draft_copies *copies);
