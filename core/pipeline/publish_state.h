// What the publish stage knows about one repository, from before the builds until the switch.
#pragma once

#include "pipeline/published_repository.h"
#include "pipeline/stack_packages.h"
#include "repository/gate/together.h"
#include "repository/publication.h"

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
    // Set by publish_stage_propose.
    struct publication publication;
    struct gated_change change;
    bool changed;
    const char *base_stack; // the base's stack package, if publish_stage_check_base saw one
    // Set by publish_stage_finish.
    struct record record; // as the repository has it now
    struct gate_report report;
};
