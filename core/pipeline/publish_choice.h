// Chooses the packages that a run publishes, and their release numbers. The publish stage chooses
// before the builds, and again after them.
#pragma once

#include "pipeline/publish_state.h"

const char *publish_store_entry(const struct publish_stage *publishing,
                                const struct source_package *package);
bool publish_is_unchanged(const struct publish_stage *publishing,
                          const struct source_package *package);
strings publish_selected_names(const struct publish_stage *publishing);
// The names of the packages that this run adds, replaces or drops.
strings publish_changing_names(const struct publish_stage *publishing);
// A new number comes with a new entry in the changelog.
bool publish_choose_number(struct publish_stage *publishing, struct source_package *package,
                           bool fresh, struct error *error);
bool publish_check_foreign_signature(struct publish_stage *publishing, struct error *error);
// Reads the repository, and chooses the packages and their numbers.
bool publish_choose_packages(struct publish_stage *publishing, struct error *error);
// Calls publish_choose_packages. Fails if the run lacks a signing key that the repository needs, or
// if a later run has overtaken this run.
bool publish_decide(struct publish_stage *publishing, struct error *error);
