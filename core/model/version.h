// Versions in RPM's spelling and order. Upstream's 2.0rc1 is 2.0~rc1 here.
#pragma once

#include "util/text.h"

const char *version_parse(struct arena *arena, const char *text); // NULL if it is no version
int version_compare(const char *left, const char *right);

// The series of 4.1 runs from "4.1~" up to, but without, "4.2~".
const char *version_series_start(struct arena *arena, const char *version);
const char *version_series_end(struct arena *arena, const char *version);

// The first `parts` dotted parts, without a pre-release.
const char *version_truncate(struct arena *arena, const char *version, int parts);
