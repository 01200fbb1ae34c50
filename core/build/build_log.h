// A failed build's log ends with the phase and the cause. A run reads them back from there, since a
// task has its own process, and may be a batch job on another host.
#pragma once

#include "util/text.h"

void build_log_add_failure(const char *log, const char *phase, const char *cause);
// Reads the last failure that was added. False if the log has none.
bool build_log_read_failure(struct arena *arena, const char *log, const char **phase,
                            const char **cause);
