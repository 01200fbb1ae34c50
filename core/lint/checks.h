// The checks of lint that have files of their own.
#pragma once

#include "lint/report.h"

void check_cycles(struct lint *lint, const struct recipe *recipe);
// Resolves each release and each feature, and plans the steps of each answer.
void check_choices(struct lint *lint, const struct recipe *recipe);
// Reads and resolves the variant's base, and then makes the variant the catalog's again. Returns
// false if there is no base to resolve over, after reporting why.
bool check_base(struct lint *lint, struct request *variant);
// Resolves a variant as a build would, with its node classes, and plans the steps of each package.
void check_stack(struct lint *lint, struct request *variant);
