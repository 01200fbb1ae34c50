// Packages whose prefix is /usr, shown over the build root's. bubblewrap 0.4 has no overlays, so a
// folder of links stands at /usr and leads into each layer.
#pragma once

#include "model/layout.h"

// If any mount's target is /usr, replaces those mounts with the layers, `root`'s being the lowest.
// `*links` is then a new folder, for the caller to show as /usr and to remove; else NULL.
bool merged_usr_make(struct arena *arena, const char *root, mount_list *mounts, const char **links,
                     struct error *error);
