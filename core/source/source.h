// Getting a release's source onto this host, checked, and unpacking it.
#pragma once

#include "model/plan.h"
#include "util/progress.h"

struct fetcher {
    struct arena *arena;
    const char *home;
    bool offline;
    bool distro_only; // contact no upstream host
    const struct progress *progress;
    strings unreachable; // hosts that did not answer in this run
};

// `locked` is the digest that the lock names for this version, or NULL. A cached source costs no
// reading of its bytes here; source_unpack checks them.
bool source_fetch(struct fetcher *fetcher, const struct node *node, const char *locked,
                  struct chosen_source *chosen, struct error *error);

// Makes `folder`, which must not exist, hold the source: `inside` is applied and a single top
// folder is stripped. Nothing lands outside it. `prepare` is left to the build's steps.
bool source_unpack(const struct chosen_source *chosen, const char *folder, struct error *error);
