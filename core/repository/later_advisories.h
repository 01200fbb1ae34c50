// An advisory usually becomes known after the release that it concerns was published. The record
// notes it, so that updateinfo.xml and `promote`, which need no recipes, know it too.
#pragma once

#include "model/graph.h"
#include "repository/publication.h"

// Today's advisories that apply to an earlier release of the node. Its details must be loaded.
advisory_list later_advisories_of(struct arena *arena, const struct node *node,
                                  const struct request *variant, const struct record_entry *entry);
// Puts the node's advisories in the record, and sets `open_advisories` and `spared_from` in its
// releases.
bool later_advisories_note(struct publication *publication, const struct node *node,
                           const struct request *variant, struct error *error);
