// A promotion with no key at hand: TO takes FROM's index and its signature as they are. So TO must
// come to have every RPM that this index lists, byte for byte and at the same place.
#pragma once

#include "operations/promotion.h"

// Comes before publication_find_files. Sets the publication's `index_lender`, unless it is plain
// already that the index cannot serve.
void signed_index_begin(struct promotion *promotion);
// Comes after promote_releases. Brings the older releases that the index lists, and withdraws the
// releases that it lacks.
bool signed_index_bring_releases(struct promotion *promotion, struct error *error);
// Comes after operation_settle. Sets `fits` to whether the index is true of TO's files.
bool signed_index_check(struct promotion *promotion, bool *fits, struct error *error);
