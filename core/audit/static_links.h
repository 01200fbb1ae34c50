// Finds the dependencies whose code a build has copied into its own files.
#pragma once

#include "model/plan.h"
#include "util/map.h"

// What is known of each dependency's files, so that a run reads them once. Start it zeroed.
struct static_link_cache {
    struct arena *arena;
    struct map by_key;
};

// The dependencies that the build took from a static library, or from headers alone. The build and
// its dependencies must be in the store.
node_list static_links_find(struct static_link_cache *cache, const struct plan *plan,
                            const struct node *node);
