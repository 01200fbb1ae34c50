// VARIANT.repo, which a node copies to /etc/yum.repos.d.
#pragma once

#include "repository/repository.h"

// Writes the file. One that the site has edited keeps its edits, also from the previous copy, but
// the signature checks are turned on in it if the repository is signed. A stack's file
// ends with a section for its base, so that it installs the stack by itself.
bool repo_file_write(struct repository *repository, const struct record *record,
                     struct error *error);
