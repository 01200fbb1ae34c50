// The users and groups that a recipe's `file` words name.
#pragma once

#include "package/package_inputs.h"

// Fills in rules->owners from rules->file_rules. Fails on a name that looks like a misspelt
// account.
bool file_owners_gather(struct arena *arena, const struct node *node, struct build_rules *rules,
                        struct error *error);
