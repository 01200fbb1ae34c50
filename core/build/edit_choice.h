// Chooses the edits that belong in a patch. A `make` or `configure` that was typed in the shell
// also writes files, and those must stay out.
#pragma once

#include "build/tree_edits.h"

struct edit_choice {
    edit_list chosen, left_out;
    edit_list doubtful; // the left-out edits that a person may have made
    const char *patch;  // the chosen edits as text; "" if there are none
};

// If `files` names any, exactly those are chosen. `nothing_built` says that no tool can have
// written a new file.
bool edit_choice_make(struct arena *arena, const struct tree_edits *edits, strings files,
                      bool nothing_built, struct edit_choice *choice, struct error *error);
// Names the doubtful edits, for a message; NULL if there are none.
const char *edit_choice_doubts(struct arena *arena, const struct edit_choice *choice);
