// Publishes a base and the stacks above it under one set of locks, through one gate. Most runs
// have just one repository.
#pragma once

#include "pipeline/publish_stage.h"

// One repository's share of such a publication.
struct joint_member {
    struct publish_stage *publishing;
    stack_plans plans; // those that passed their builds
    bool failed;
    struct error error; // why it failed; the caller clears it
};
typedef VECTOR(struct joint_member) joint_members;

// All members have the same base, or are that base, which then comes first. A member that is
// refused stays as it was, and the others are gated again without it.
void publish_together(joint_members members, const struct run_options *run);
