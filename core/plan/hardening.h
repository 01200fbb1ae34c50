// The hardening that every build gets by default, as EL's own packages do.
#pragma once

#include "model/graph.h"
#include "plan/compiler_flags.h"

struct hardening {
    const char *compiler_flags[LANGUAGES]; // NULL for a language that gets none
    const char *linker_flags;
    // The text of GCC_SPECS_PATH, which the flags name. NULL unless all the programs are gcc's.
    const char *gcc_specs;
};

struct hardening hardening_of(struct arena *arena, const struct node *node);
// The default hardening for a trial of a compiler, which has no specs file.
struct hardening hardening_for_trial(struct arena *arena, const struct compiler *compiler,
                                     const struct target *target);

// Shell text that removes the hardening flags from installed text files, such as .pc files and
// compiler wrappers. Users of the package have no GCC_SPECS_PATH, and choose their own binding.
const char *hardening_removal_script(void);
