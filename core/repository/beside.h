// Finds the repositories that share an --out folder with this one: its base, and the stacks above.
#pragma once

#include "repository/repository.h"

#define AUTO_REPOSITORY __attribute__((cleanup(repository_close)))

// Another variant's repository for the same target, not yet read. Its `folder` is NULL unless this
// repository lies at OUT/VARIANT/TARGET.
struct repository repository_beside(const struct repository *repository, const char *variant);
// Reads that repository, also from beside the --previous copy. Its record is empty if there is no
// such repository. Call repository_close in any case.
bool repository_read_beside(const struct repository *repository, const char *variant,
                            struct repository *beside, struct error *error);
// Adds the variants beside this repository whose records name it as their base.
bool repository_find_stacks_above(const struct repository *repository, strings *variants,
                                  struct error *error);
// Keeps the base from changing until repository_unlock(lock, false). Call this before locking the
// repository itself, and not while this process has the base's own lock. `base` may be NULL.
bool repository_hold_base(const struct repository *repository, const char *base,
                          struct repository_lock *lock, struct error *error);
