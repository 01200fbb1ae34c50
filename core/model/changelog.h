// The changelog of a source package, as the lock and the record keep it.
#pragma once

#include "util/text.h"

#include <time.h>

struct changelog_entry {
    const char *date;    // YYYY-MM-DD
    const char *version; // [EPOCH:]VERSION-RELEASE
    strings notes;       // one line each
};
typedef VECTOR(struct changelog_entry) changelog_entries; // newest first

// False unless the text is a day that rpm takes in a changelog.
bool changelog_parse_date(const char *text, struct tm *day);
// The day of this time in UTC, or the nearest day that rpm takes.
const char *changelog_date(struct arena *arena, long long seconds);

// Puts the entry before `earlier`. The oldest entries and the ends of long notes are cut off.
changelog_entries changelog_extend(struct arena *arena, changelog_entries earlier,
                                   struct changelog_entry entry);

struct json_t;
struct json_t *changelog_json(changelog_entries changelog);
bool changelog_read(struct arena *arena, const struct json_t *array, changelog_entries *changelog);
