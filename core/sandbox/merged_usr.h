// Shows packages whose prefix is /usr on top of the build root's /usr. bubblewrap 0.4 has no
// overlays, so each is mounted as a layer elsewhere, and /usr is a folder of links into the layers.
#pragma once

#include "model/layout.h"

// The folder of links. It has a link for each of the root's files in a folder that a package
// shares, so it is worth keeping for the next command.
struct merged_usr {
    char *links; // owned; NULL until the folder is made
};

void merged_usr_remove(struct merged_usr *merged);
#define AUTO_MERGED_USR __attribute__((cleanup(merged_usr_remove)))

// Replaces the mounts whose target is /usr with layers, of which `root`'s /usr is the lowest. Makes
// `merged->links`, which the caller mounts as /usr, unless an earlier call with these mounts did.
// With no such mount, no folder is made.
bool merged_usr_make(struct arena *arena, const char *root, mount_list *mounts,
                     struct merged_usr *merged, struct error *error);
