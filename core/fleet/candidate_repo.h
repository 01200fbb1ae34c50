// The repository under test: its current packages, and their files.
#pragma once

#include "repository/record.h"
#include "rpm/dnf.h"
#include "rpm/rpm_pool.h"

struct candidate_repo {
    Repo *repo;
    // The repository of the stack's base, or NULL. Its packages count as ours, in `current` too.
    Repo *base;
    const struct record *base_record;
    inventory current;   // the newest release of each package, as its RPM describes it
    struct map by_name;  // points into `current`
    solvable_ids latest; // what the last publication added; none if it was the first
};

bool candidate_repo_read(struct rpm_pool *rpm_pool, const char *folder, const struct record *record,
                         struct candidate_repo *candidate, struct error *error);
bool candidate_repo_add_base(struct rpm_pool *rpm_pool, const char *folder,
                             const struct record *record, struct candidate_repo *candidate,
                             struct error *error);
bool candidate_repo_has(const struct candidate_repo *candidate, Id id);
// A line for each pair of current packages that have a file conflict, but declare no Conflicts.
strings candidate_repo_undeclared_conflicts(struct arena *arena,
                                            const struct candidate_repo *candidate);
