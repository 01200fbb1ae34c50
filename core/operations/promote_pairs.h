// Which repositories `promote FROM TO` works on, and which publication of each it takes.
#pragma once

#include "operations/promotion.h"

// Adds a promotion for each pair of repositories, not yet read.
bool promote_find_pairs(struct runtime *runtime, const char *from, const char *to,
                        const struct operation_options *options, promotions *all,
                        struct error *error);
