// Checks what a build installed, makes it the same on every host, and moves it into the store.
#pragma once

#include "model/plan.h"

bool intake_stage(struct arena *arena, const struct job *job, const char *stage,
                  struct error *error);
