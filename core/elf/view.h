// The files that a sandbox with some mounts would show, read from outside it: the mounts over the
// build root's /usr, without /usr/local, /opt or any home.
#pragma once

#include "model/layout.h"
#include "util/map.h"

// Start one as `struct view view = {arena, root, mounts}`. It remembers its answers.
struct view {
    struct arena *arena;
    const char *root; // the build root's folder
    mount_list mounts;
    struct map answers;
};

struct view_file {
    const char *path;          // in the sandbox, with every link followed
    const char *host_path;     // NULL for a folder that exists only to hold mounts
    const struct mount *mount; // the one that supplies it; NULL for the build root
    bool folder;
};

// NULL if the sandbox has nothing at this absolute path. One file always gives the same pointer.
const struct view_file *view_find(struct view *view, const char *path);
