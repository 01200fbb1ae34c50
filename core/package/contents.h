// Divides a bundle's files among its RPMs.
#pragma once

#include "package/bundle.h"
#include "util/tree.h"

// One RPM.
struct part {
    const char *name, *summary;
    const char *feature; // whose code it holds, or NULL
    strings files;       // relative to the prefix, without folders
    strings file_lines;  // for %files
    bool has_config;
    // Set by capabilities_add.
    strings provides, requires, recommends;
    bool needs_vendor; // it links to a driver or an external
};

struct contents {
    VECTOR(struct part) parts; // the main one first; any other has files
    strings foreign_sonames;   // those that rpm must not require of the system
};

bool contents_divide(struct arena *arena, const struct bundle *bundle, struct contents *contents,
                     struct error *error);
struct part *contents_part(struct arena *arena, const struct contents *contents,
                           const struct bundle *bundle, const char *suffix); // NULL if none
