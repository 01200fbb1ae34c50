// Saves the edits in a build tree as a patch of the package's recipe.
#pragma once

#include "pipeline/pipeline.h"
#include "shell/open_tree.h"

struct patch_request {
    const char *name; // of the file; ".patch" is added if it has no such ending
    strings files;    // the files to save; none means all that were edited by hand
};

struct saved_patch {
    const char *path;
    const char *declared_in; // the Lua file that was changed; NULL if a failed patch was replaced
    const char *backup;      // the old text of a replaced patch; else NULL
    strings files;
    const char *left_out; // the files that a person may have meant too, or NULL
};

// Refuses a name that could not be saved under. Call it before any long work.
bool patch_request_check(const struct patch_request *request, struct error *error);
// The project is changed only if all of the recipe's patches then apply to a fresh source.
bool save_patch(const struct stack *stack, struct open_tree *tree,
                const struct patch_request *request, struct saved_patch *saved,
                struct error *error);
