// Decides what a repository holds next: which bundles go in, under which release numbers.
#pragma once

#include "lock/lock.h"
#include "package/bundle.h"
#include "package/manifest.h"

struct edition_request {
    const struct manifest *present;
    const struct manifest *previous; // nodes may have its packages, but they are not copied
    const struct lock *lock;
    strings only;     // package names; none means all
    strings drop;     // RPM names
    strings coming;   // RPM names that this run publishes next, whose present releases may break
    bool shares_drop; // with other repositories, so this one need not have those names
    int keep;         // 0 keeps all
};

struct edition {
    bundle_list bundles; // those to publish, numbered
    // Its last packages stand for `bundles`, and lack their files until they are made.
    struct manifest manifest;
};

// Fails if a package that stays current could not be installed with a new one.
bool edition_prepare(struct arena *arena, const struct edition_request *request,
                     bundle_list bundles, struct edition *edition, struct error *error);
struct published *edition_entry(const struct edition *edition, size_t bundle);
