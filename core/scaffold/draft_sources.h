// Drafts `source` and `patch` from a spec's further sources, and finds the files that they name.
#pragma once

#include "scaffold/draft.h"

struct draft_copy {
    const char *from; // on this host
    const char *to;   // relative to the recipe's folder
};
typedef VECTOR(struct draft_copy) draft_copies;

// The value of Source or Source0, or NULL.
const char *spec_main_source(const struct parsed_spec *spec);
// Looks for a source's file in `folder`, and in the SOURCES beside that folder. NULL if absent.
const char *spec_source_find(struct arena *arena, const char *folder, const char *source);
// Where the recipe keeps its copies, relative to the recipe's folder.
const char *draft_files_folder(const struct draft *draft);

// `folder` is the spec's. With `all`, Source0 is a further source too. The files to copy beside the
// recipe are added to `copies`.
void draft_sources(struct draft *draft, const char *folder, bool all, draft_copies *copies);
