// The publish stage: from the plans that go into one repository, through the gate, to one switch
// of that repository, and then the lock. publish_stage.c does what comes before the builds.
// publish_propose.c and publish_finish.c do the rest.
#pragma once

#include "pipeline/publish_state.h"
#include "pipeline/run_stage.h"

// Comes before the builds. Chooses the release numbers, and refuses what can be foreseen. The
// plans share one project. `moving` names the variants that this run publishes for the same target.
// NULL on failure.
struct publish_stage *publish_stage_prepare(const struct publish_options *options,
                                            stack_plans plans, strings moving, struct error *error);

// A repository's current releases, as they are and as a plan would leave them.
struct foreseen_publication {
    entry_list before, after; // the releases that differ have their details
    const char *refusal;      // why publish_stage_prepare would refuse the change; or NULL
};
// Decides as publish_stage_prepare does, but needs no signing key and no write access.
bool publish_stage_foresee(const struct publish_options *options, const struct stack_plan *planned,
                           struct foreseen_publication *foreseen, struct error *error);

// The source packages whose RPMs this plan must make, with their release numbers.
source_package_list publish_stage_packages(const struct publish_stage *publishing,
                                           const struct stack_plan *planned);

// publish_together makes the next four calls, in this order, after the builds.
//
// Decides everything again under the repository's lock, for the plans that passed. If the
// repository would change, `change` is then ready for the gate.
bool publish_stage_propose(struct publish_stage *publishing, stack_plans plans,
                           const struct run_options *run, struct error *error);
// Fails unless nodes get the base that the plans were made with. `base` is the base's proposal in
// this run, or NULL to take its repository as it stands.
bool publish_stage_check_base(struct publish_stage *publishing, struct publish_stage *base,
                              struct error *error);
// Once the gate has passed: switches the repository, and then writes the lock.
bool publish_stage_finish(struct publish_stage *publishing, struct error *error);
void publish_stage_close(struct publish_stage *publishing, bool published);
