// The compiler flags for a variant's `cpu`.
#pragma once

#include "util/text.h"

// Flags, separated by spaces, that make the compiler generate code for that CPU of `arch`.
const char *cpu_flags(struct arena *arena, const char *arch, const char *cpu);
// Whether code for `needed` is sure to run on `cpu`. NULL is the architecture's oldest CPU.
bool cpu_runs(const char *cpu, const char *needed);
