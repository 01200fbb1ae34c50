// An advisory usually becomes known after the release that it concerns was published. The record
// notes it, so that `promote`, which has no recipes, knows it too.
#pragma once

#include "model/request.h"
#include "repository/publication.h"

// Sets `open_advisories` in the node's releases that the repository had already, and still keeps.
bool later_advisories_note(struct publication *publication, const struct node *node,
                           const struct request *variant, struct error *error);
