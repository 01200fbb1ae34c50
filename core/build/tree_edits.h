// Tells what a person has changed in a build tree's source folder from what the steps have changed.
//
// The tree's record lists the source's own files, as they were named once the patches had applied.
// When the steps stop, the record gets a *baseline*: a copy of those files, and the time and size
// of every file. Whatever differs from the baseline afterwards is an edit.
#pragma once

#include "build/tree_record.h"

enum edit_kind {
    EDIT_CHANGED,   // a file of the source
    EDIT_REMOVED,   // a file of the source
    EDIT_NEW,       // by an editor, or by a `make` that was typed in the shell
    EDIT_GENERATED, // a step made the file, and it has changed since
};

struct edit {
    const char *path; // relative to the source folder
    enum edit_kind kind;
    bool is_text; // a patch can hold the edit
};
typedef VECTOR(struct edit) edit_list;

struct tree_edits {
    const char *before, *after; // the two source folders
    edit_list list;
    int strip; // the -p that their patch is for; 1 unless the caller changes it
};

// Lists the files that the source folder has now as the source's own.
bool tree_edits_list_source(const struct tree_record *record, struct error *error);
bool tree_edits_have_baseline(const struct tree_record *record);
// Makes the source folder's present state the baseline, but for the files in `pending`, which stay
// edits. The new files in `adopted` become the source's own.
bool tree_edits_set_baseline(const struct tree_record *record, edit_list pending, edit_list adopted,
                             struct error *error);

// The edits since the baseline. A tree that has no baseline has no edits.
bool tree_edits_find(struct arena *arena, const struct tree_record *record,
                     struct tree_edits *edits, struct error *error);
// The differences from another source folder, in which nothing has been built.
bool tree_edits_compare(struct arena *arena, const struct tree_record *record, const char *before,
                        struct tree_edits *edits, struct error *error);
// The edit as part of a patch. NULL on failure.
const char *tree_edits_diff(struct arena *arena, const struct tree_edits *edits,
                            const struct edit *edit, struct error *error);
