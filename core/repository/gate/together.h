// The gate for a base and the stacks above it. Nodes see such repositories as one, so each stack is
// gated as one with its base, whichever of the two changes.
#pragma once

#include "repository/gate/request.h"
#include "repository/repository.h"

// The publication that is proposed for one repository.
struct gated_change {
    struct repository *repository;
    struct gate_request request; // as for gate_pass
    // Set by gate_pass_together.
    struct gate_report report;
    bool refused;
};
typedef VECTOR(struct gated_change *) gated_changes;

// Takes the place of gate_pass. Bases and stacks that are not among the changes are read from
// beside the repositories, and are taken as they stand. The caller holds the locks, a base's first.
// Afterwards it switches the bases first. On failure, one change is marked as `refused`.
bool gate_pass_together(struct arena *arena, gated_changes changes, struct error *error);
// Takes the place of gate_foresee. The stacks in `moving` change in the same run, and are left out.
bool gate_foresee_together(struct arena *arena, struct gated_change *change, strings moving,
                           struct error *error);
