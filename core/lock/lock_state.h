// What an open lock holds. Only the files in core/lock/ include this header.
#pragma once

#include "util/json.h"

struct lock {
    struct arena *arena;
    const char *path, *target;
    const char *owner; // the variant that the file names; NULL if there is no file
    json_t *root;
    json_t *saved;        // `root` as it was last read or written
    strings used_recipes; // the URLs of this run's repositories
};

// This target's "packages", "releases" or another member; NULL if it has none.
json_t *lock_table(const struct lock *lock, const char *name);
json_t *lock_entry_to_write(struct lock *lock, const char *table_name, const char *name);
