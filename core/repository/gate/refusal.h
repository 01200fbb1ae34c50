// Collects the gate's faults, and words the refusal with its ways out.
#pragma once

#include "repository/gate/request.h"

struct refusal {
    struct arena *arena;
    const struct gate_request *request;
    strings faults, ways_out;
    strings to_rebuild; // the names of releases that would be right if they were built again
    bool any_mismatch;
    bool without_only; // leaving out --only is a way out
};

void refusal_add(struct refusal *refusal, const char *way_out, const char *format, ...) PRINTF(3);
// Adds a mismatch between `entry` and another package. Usually the two were not built together, and
// the way out is to build them so. If they were built together, the way out is `otherwise`.
void refusal_add_mismatch(struct refusal *refusal, const struct record_entry *entry,
                          const char *otherwise, const char *format, ...) PRINTF(4);
// True if there is no fault.
bool refusal_conclude(struct refusal *refusal, struct error *error);
