// `bump`: adds a release to a recipe, in a file of its own.
#pragma once

#include "pipeline/project.h"

struct bump {
    // Set by the caller.
    const char *name;    // a package's name, or a node's id
    const char *spelled; // the version, as upstream spells it
    const char *archive; // a file or URL to take in place of upstream's; or NULL
    // Set by bump_release.
    const char *package, *version;
    const char *digest;  // the SHA-256, or the commit; NULL for an earlier release that has neither
    const char *file;    // the file that was written; NULL if the recipe had the release already
    const char *copy;    // the archive's copy beside that file, or NULL
    const char *pin;     // the variant's line that chooses the release
    const char *variant; // that variant: the project's, or its base; NULL without --variant
    // The variant's line that rules the release out. Without such a line, `file` is NULL.
    struct origin old_pin;
};

// Changes neither the variant nor its lock.
bool bump_release(const struct project *project, struct bump *bump, struct error *error);
