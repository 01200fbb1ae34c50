// Works out where a project can declare one more patch of a package. The recipe itself may be
// bundled, or in a git repository; the declaration then goes into an amendment.
#pragma once

#include "pipeline/project.h"

// One way to declare the patch.
struct patch_place {
    const char *lua_file; // absolute
    const char *old_text; // NULL if the file does not exist yet
    const char *new_text;
    const char *patch_file; // absolute
};
typedef VECTOR(struct patch_place) patch_places;

// The places to try, best first: the recipe's file, and then the variant's.
bool patch_places_list(const struct project *project, const struct node *node,
                       const char *patch_name, patch_places *places, struct error *error);
// Whether the file belongs to the user, and not to hpcbuild or to a checkout in the home.
bool project_may_edit(const struct project *project, const char *path);
