// Brings every job of a plan into the store, built and audited.
#pragma once

#include "build/scheduler.h"
#include "model/plan.h"

// The work that is left, inputs first; none if the store has it all.
task_list build_tasks(struct arena *arena, const struct plan *plan);
