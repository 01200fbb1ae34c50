// Brings every job of a plan into the store, built and audited.
#pragma once

#include "build/agenda.h"
#include "model/plan.h"

#define OUTCOME_BUILT "built"

// Adds the work that is left; none if the store has it all. Returns the tasks by node index.
struct task **build_tasks(struct agenda *agenda, const struct plan *plan);
// The file in the store that says that the job is built, and has passed its audit.
const char *build_verdict(struct arena *arena, const struct plan *plan, const struct job *job);
