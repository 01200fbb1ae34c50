// Completes a publication, foreseen or real, and describes it to the gate.
#pragma once

#include "pipeline/publish_state.h"

// Retires, drops and prunes releases, once the publication has its new packages.
bool publish_settle(struct publish_stage *publishing, struct publication *publication,
                    struct error *error);
bool publish_make_gate_request(struct publish_stage *publishing, struct publication *publication,
                               struct gated_change *change, struct error *error);
