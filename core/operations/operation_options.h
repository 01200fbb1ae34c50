// The options of `sign`, `promote` and `prune`.
#pragma once

#include "util/text.h"

struct operation_options {
    const char *key, *passphrase_file; // either may be NULL
    bool dry_run;
    strings only;   // promote: the packages to take; empty for all
    int at;         // promote: the number of the publication to take; 0 for the last
    int keep;       // prune: how many publications to keep; 0 if not given
    double max_age; // prune: in seconds; negative if not given
};
