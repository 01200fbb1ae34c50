// What the files that implement lint.h share.
#pragma once

#include "lint/lint.h"

void lint_report(struct lint *lint, const char *kind, struct origin origin, const char *format, ...)
    PRINTF(4);
// Reports and clears an error, whose text may start with its place.
void lint_report_error(struct lint *lint, const char *kind, struct error *error);
// NULL, with a report, if it is unknown or does not load.
const struct recipe *lint_load(struct lint *lint, const char *name, struct origin wanted_at);

void check_cycles(struct lint *lint, const struct recipe *recipe);
// Resolves each release and each feature, and plans the steps of each answer.
void check_choices(struct lint *lint, const struct recipe *recipe);
void check_stack(struct lint *lint, const struct request *variant);
