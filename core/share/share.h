// A cache of store entries and downloads that several hosts use. Its faults are only warnings.
#pragma once

#include "source/source.h"

struct share {
    const char *place; // a folder or URL
    bool read_only;
    struct fetcher *fetcher; // its `share` becomes NULL once the cache stops answering
};

// NULL if it is out of reach. Otherwise the fetcher also looks for sources in it from now on.
const struct share *share_open(struct fetcher *fetcher, const char *place, bool read_only);

// `path` is an entry or a download of this home.
bool share_has(const struct share *share, const char *path);
void share_give(const struct share *share, const struct progress *progress, const char *path);
void share_offer(const struct share *share, const char *path); // gives it unless it is there
// Puts the cache's copy of an entry into the store, if it has a whole one.
bool share_take(const struct share *share, const struct progress *progress, const char *entry);
