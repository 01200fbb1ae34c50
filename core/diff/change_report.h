// Shows changes as text, as Markdown for a merge request, or as JSON.
#pragma once

#include "diff/changes.h"

#include <jansson.h>

// "5.0.8-2": the version and the release's number, with the epoch if there is one.
const char *release_text(struct arena *arena, const struct record_entry *entry);
// "5.0.5-1 -> 5.0.8-1", or only the release that is not NULL.
const char *release_step_text(struct arena *arena, const struct record_entry *from,
                              const struct record_entry *to);

const char *changes_text(struct arena *arena, package_changes changes); // "" if there are none
const char *changes_markdown(struct arena *arena, package_changes changes);
json_t *changes_json(package_changes changes); // the array that goes under "packages"
