// A fault in a header or a static library is also in each package that was built against it. The
// record lists the advisory for those packages too, so that `dnf upgrade --security` takes them.
#pragma once

#include "lock/lock.h"
#include "repository/publication.h"

// Comes after later_advisories_note. `is_current` tells whether the repository's current release
// of the node is the one that this run's graph describes.
void inherited_advisories_note(struct publication *publication, const struct node *node,
                               const struct lock *lock, bool is_current);
