// Text from recipes and logs, made safe for XML and HTML.
#pragma once

#include "util/text.h"

const char *markup_text(struct arena *arena, const char *text); // also within double quotes
const char *duration_text(struct arena *arena, double seconds);
