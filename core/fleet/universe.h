// Repositories and inventories in one libsolv pool, set up as dnf sets up its own.
#pragma once

#include "fleet/inventory.h"
#include "source/source.h"
#include "util/map.h"

#include <solv/repo.h>

struct universe {
    struct arena *arena;
    struct fetcher *fetcher;
    Pool *pool;
    struct map repositories; // by place
    struct map file_needs;   // the paths that have been looked for in their file lists
    bool has_new_file_needs;
};

void universe_open(struct universe *universe, struct arena *arena, struct fetcher *fetcher,
                   const char *arch);
void universe_close(struct universe *universe);

// Both start out disabled. A folder or URL is read once; NULL on failure.
Repo *universe_repository(struct universe *universe, const char *place, struct error *error);
// Its solvables are in the inventory's order. Free it before another repository is read.
Repo *universe_inventory(struct universe *universe, inventory packages);
