// Brings the RPMs of numbered bundles into the store.
#pragma once

#include "build/agenda.h"
#include "package/bundle.h"

// Adds the work that is left, after the builds that the agenda has.
void packaging_tasks(struct agenda *agenda, const struct plan *plan, bundle_list bundles);
