// Runs one job's steps, and leaves the result in the store.
#pragma once

#include "build/agenda.h"
#include "model/plan.h"

bool compile_job(const struct workplace *place, const struct plan *plan, const struct job *job,
                 struct error *error);
