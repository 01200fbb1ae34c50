// hpcbuild.json: a repository's record of what was published in it, oldest first.
#pragma once

#include "model/range.h"
#include "util/error.h"

#define MANIFEST_NAME "hpcbuild.json"

struct published_need {
    const char *name;
    version_range range;
    strings features;
};

// One release of a bundle. The last of each name is the current one.
struct published {
    const char *name, *version, *key;
    int number;
    strings files, features;
    VECTOR(struct published_need) needs;
};

struct manifest {
    VECTOR(struct published) packages;
    long long revision;
    const char *index_digest; // of the repomd.xml that goes with it; NULL before the first
    strings metadata;         // the other files that this one has in repodata/
};

// A missing file gives an empty one.
bool manifest_read(struct arena *arena, const char *path, struct manifest *manifest,
                   struct error *error);
bool manifest_write(const struct manifest *manifest, const char *path, struct error *error);
const struct published *manifest_current(const struct manifest *manifest, const char *name);
strings manifest_files(struct arena *arena, const struct manifest *manifest); // sorted
