// What would stop a build on this host, found before anything is built.
#pragma once

#include "recipes/catalog.h"
#include "sandbox/system.h"

struct examination {
    struct catalog *catalog;
    const struct graph *graph;
    node_list nodes; // those that this run covers, externals included
    const struct build_root *root;
    const struct system_packages *installed;
    strings missing; // system packages that the run needs and the host lacks
    const char *home, *scratch;
    bool isolated;
};

// Fails, with every problem and its fix in the error's text, unless the builds can start.
bool doctor_approve(const struct examination *examination, struct error *error);
