// Brings the RPMs of numbered bundles into the store.
#pragma once

#include "build/scheduler.h"
#include "package/bundle.h"

// The work that is left; none if the store has it all.
task_list packaging_tasks(struct arena *arena, const struct plan *plan, bundle_list bundles);
