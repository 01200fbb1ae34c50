// The gate that every publication passes. It reads records only: no store, recipe or compiler.
#pragma once

#include "repository/gate/request.h"

// Before the builds, when the new entries are from new_release_foresee. It refuses only what
// gate_pass is sure to refuse.
bool gate_foresee(struct arena *arena, const struct gate_request *request, struct error *error);
// A refusal is ERROR_FAILED. Its text names each fault and the ways out.
bool gate_pass(struct arena *arena, const struct gate_request *request, struct gate_report *report,
               struct error *error);
// Tells the user the publication's notes, and what the gate found.
void gate_report_show(const struct gate_report *report, strings notes,
                      const struct progress *progress);
