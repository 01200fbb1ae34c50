// `promote`: copies a publication's RPMs from one repository to another, through the gate.
#pragma once

#include "operations/promotion.h"

// `from` and `to` are repositories, or two --out folders. No repository changes unless all pass.
bool promote(struct runtime *runtime, const char *from, const char *to,
             const struct operation_options *options, promotions *done, struct error *error);
