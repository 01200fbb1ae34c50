// VARIANT.repo, which a node copies to /etc/yum.repos.d.
#pragma once

#include "repository/repository.h"

// Writes the file. One that the site has edited keeps its edits, also from the previous copy, but
// the signature checks are turned on in it if the repository is signed. A stack's file
// ends with a section for its base, so that it installs the stack by itself.
bool repo_file_write(struct repository *repository, const struct record *record,
                     struct error *error);
// Renews the base's section in the files of the stacks above this repository, so that none of them
// leaves the signatures of a signed base unchecked. A file that cannot be written is left to the
// stack's own next run.
void repo_file_renew_above(const struct repository *repository);
