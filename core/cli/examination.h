// Gathers what a session's builds need of this host.
#pragma once

#include "cli/session.h"
#include "doctor/doctor.h"

// For the session's resolved graph, or with an empty one for the host alone.
bool examination_make(struct session *session, struct examination *examination,
                      struct error *error);
// Adds to examination->missing what the host lacks of these.
void examination_require(struct arena *arena, struct examination *examination, need_list needs,
                         const struct target *target);
// The same for the tools that make RPMs.
void examination_require_packaging(struct session *session, struct examination *examination);
