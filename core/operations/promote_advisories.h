// What a promotion does about advisories. It has no recipes, so it works from the two records.
#pragma once

#include "operations/promotion.h"

// Gives TO what FROM knows about advisories.
void promote_copy_advisories(struct promotion *promotion);
// An advisory that TO lists as fixed, and that affects the release `next`; NULL if there is none.
const char *promote_find_lost_fix(const struct promotion *promotion,
                                  const struct record_entry *next);
// Notes a warning for each advisory that nodes get with `next`. `replaced` may be NULL.
void promote_warn_of_advisories(struct promotion *promotion, const struct record_entry *replaced,
                                const struct record_entry *next);
