// A stack may be published only if nodes get the very base that it was built on.
#pragma once

#include "pipeline/plan_stage.h"
#include "repository/repository.h"

// Compares the base's builds that the plan's own nodes use with the current releases of `record`,
// which need their details. `base` is that record's repository. With `any_root`, the base may have
// been published from another build root.
bool published_base_check(const struct stack_plan *planned, const struct repository *base,
                          const struct record *record, bool any_root, struct error *error);
