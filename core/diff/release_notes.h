// Writes the changelog entry that says why a package has a new release.
#pragma once

#include "lock/lock.h"
#include "package/source_package.h"
#include "repository/repository.h"

// Sets the changelog of a package that has just been given a new number. The entry compares the
// package with the repository's current release, or else with `locked`. `now` is in seconds.
bool release_notes_write(struct repository *repository, struct locked_release locked,
                         const struct request *variant, const struct target *target, long long now,
                         struct source_package *package, struct error *error);
