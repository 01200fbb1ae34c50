// Frees space in a home.
#pragma once

#include "util/text.h"

struct gc_run {
    double max_age;   // remove what was not used for this many seconds; negative for no limit
    double max_bytes; // shrink the home to this size; negative for no limit
    bool downloads;   // remove downloads too, which a host with no network cannot fetch again
    strings locked;   // the digests of the downloads that stay even so
    bool dry_run;
    // Called before a build tree is removed. The tree stays if this returns false.
    bool (*before_tree_removal)(const char *tree, void *context);
    void *context;

    // Set by store_gc.
    strings removed;               // paths relative to the home
    long long freed, kept, in_use; // in bytes
};

// The folder beside a build tree that holds the tree's record. gc removes the two together.
const char *gc_record_of_tree(struct arena *arena, const char *tree);
// Whether this name in the folder is such a record, and its tree still exists.
bool gc_is_record_of_a_tree(struct arena *arena, const char *folder, const char *name);

// Always removes what interrupted runs left behind. Then removes the least recently used items,
// until the limits are met.
bool store_gc(struct arena *arena, const char *home, struct gc_run *gc, struct error *error);
