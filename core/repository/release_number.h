// Chooses the N of a release, so that a later build of one version always sorts later.
#pragma once

#include "lock/lock.h"
#include "package/source_package.h"
#include "repository/record.h"

// Sets the package's `number` and `published_subpackages`. An unchanged package keeps its number
// and its `changelog`, unless `fresh` asks for a number that was never used. Returns whether the
// number is new, so that the changelog needs an entry.
bool release_number_choose(struct arena *arena, const struct record *record,
                           struct locked_release locked, bool fresh,
                           struct source_package *package);
// The current release, if that is the numbered package itself. Else NULL.
struct record_entry *release_in_record(const struct record *record,
                                       const struct source_package *package);
// What the lock keeps of a release.
struct locked_release release_for_lock(struct arena *arena, const struct record_entry *entry);
