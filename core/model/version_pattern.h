// How upstream spells a version in a tag or a URL, as in "v{version}" or "app-{major}-{minor}". The
// placeholders are {version}, {major}, {minor} and {patch}.
#pragma once

#include "util/text.h"

// A valid pattern has {version} or {major}, and no unknown placeholder.
bool version_pattern_is_valid(const char *pattern);
// NULL if the version lacks a part that the pattern has, or has a part that the pattern would lose.
const char *version_pattern_fill(struct arena *arena, const char *pattern, const char *version);
// The version that the text spells, or NULL. Only digits and dots match, so no pre-release does.
const char *version_pattern_match(struct arena *arena, const char *pattern, const char *text);
