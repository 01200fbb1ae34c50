// The state of a promotion from one repository to another, which the parts of `promote` share.
#pragma once

#include "operations/operation.h"

struct promotion {
    struct repository from;
    struct operation to;
    struct repository_lock base_lock; // on TO's base, if that is not promoted too
    bool in_place;                    // FROM is TO
    int at;            // the number that --at gives for this repository; 0 if it gives none
    size_t number;     // of the publication in FROM that is taken
    entry_list state;  // FROM's releases in that publication
    entry_list chosen; // those of them that are promoted
    package_changes changes;
};
typedef VECTOR(struct promotion *) promotions;
