// What the files that implement catalog.h share.
#pragma once

#include "recipes/catalog.h"
#include "recipes/script.h"
#include "util/map.h"

struct folder {
    const char *path;  // absolute
    const char *shown; // what goes before a file's name in messages
};

struct amendment {
    const char *package;
    int function;
    struct origin origin;
};
typedef VECTOR(struct amendment) amendment_list;

struct catalog {
    struct arena *arena;
    const char *share;
    struct script script;
    VECTOR(struct folder) folders; // the bundled one last
    struct map recipes;
    amendment_list amendments; // the variant's
};
