// The publish stage: from the plans that go into one repository, through the gate, to one switch
// of that repository, and then the lock.
#pragma once

#include "pipeline/published_repository.h"
#include "pipeline/run_stage.h"
#include "pipeline/stack_packages.h"
#include "repository/signing.h"

struct publish_stage {
    const struct project *project;
    const struct publish_options *options;
    struct repository repository;
    const struct signing_key *key; // NULL without --sign
    long long started_ms;          // when the command began, on the clock of record_now_ms
    size_t publications_seen; // how many the repository had before the builds; until then, SIZE_MAX
    described_plans described;
    struct stack_packages packages;
    source_package_list selected; // those that are published, with their release numbers
    // Set by publish_stage_commit.
    struct record record; // as the repository has it now
    struct gate_report report;
    bool changed;
};

// Comes before the builds. Chooses the release numbers, and refuses what can be foreseen. The
// plans share one project. NULL on failure.
struct publish_stage *publish_stage_prepare(const struct publish_options *options,
                                            stack_plans plans, struct error *error);
// The source packages whose RPMs this plan must make, with their release numbers.
source_package_list publish_stage_packages(const struct publish_stage *publishing,
                                           const struct stack_plan *planned);
// Comes after the builds, with the plans that passed. Decides everything again, under the
// repository's lock.
bool publish_stage_commit(struct publish_stage *publishing, stack_plans plans,
                          const struct run_options *run, struct error *error);
