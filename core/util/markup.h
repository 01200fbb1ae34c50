// Text from recipes and logs, made safe for XML and HTML.
#pragma once

#include "util/text.h"

const char *markup_escape(struct arena *arena, const char *text); // safe in attributes too
const char *duration_text(struct arena *arena, double seconds);
