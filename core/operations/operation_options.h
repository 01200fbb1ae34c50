// The options of `sign`, `promote` and `prune`.
#pragma once

#include "util/text.h"

struct operation_options {
    const char *key, *passphrase_file; // either may be NULL
    bool dry_run;
    strings only;   // promote: the packages to take; empty for all
    strings at;     // promote: the publications to take, as N or VARIANT=N; empty for the last
    int keep;       // prune: how many publications to keep; 0 if not given
    double max_age; // prune: in seconds; negative if not given
};
