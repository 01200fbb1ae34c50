// Writes a publication into the repository's folder. Nodes see it when repomd.xml is renamed.
#pragma once

#include "repository/publication.h"

// Whether the folder differs from the publication, so that switch_repository has work to do.
bool switch_is_needed(const struct publication *publication);
// Call it under the repository's lock, once the gate has passed. `recipes` goes into the record.
bool switch_repository(struct publication *publication, strings recipes, struct error *error);
// Writes the SBOM and the .repo file, and renews the public key. Comes after the switch, if any.
bool switch_write_extras(const struct publication *publication, bool switched, struct error *error);
// For a run that needs no switch: saves the entries' `open_advisories`, if they have changed.
bool switch_note_advisories(const struct publication *publication, struct error *error);
// Whether someone other than hpcbuild has signed the index.
bool repository_is_signed_elsewhere(struct repository *repository);
