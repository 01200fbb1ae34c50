// Brings FROM's releases into TO's publication.
#pragma once

#include "operations/promotion.h"

// Makes the chosen releases current. Without --only, TO's other packages stop being current.
bool promote_releases(struct promotion *promotion, struct error *error);
// Gives TO the release, with all its RPMs. Returns TO's entry, which holds until the next call;
// NULL on failure.
struct record_entry *promote_bring(struct promotion *promotion, struct record_entry *release,
                                   struct error *error);
