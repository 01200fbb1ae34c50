// Brings FROM's releases into TO's publication.
#pragma once

#include "operations/promotion.h"

// Makes the chosen releases current. Without --only, TO's other packages stop being current.
bool promote_releases(struct promotion *promotion, struct error *error);
// Gives TO the release, with all its RPMs. Returns TO's entry, which holds until the next call;
// NULL on failure.
struct record_entry *promote_bring(struct promotion *promotion, struct record_entry *release,
                                   struct error *error);
// The record's entry for the same release as another record's; NULL if it has none.
struct record_entry *promote_counterpart(const struct record *record,
                                         const struct record_entry *release);
// Gives TO what FROM knows about advisories.
void promote_copy_advisories(struct promotion *promotion);
