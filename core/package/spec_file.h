// The spec file that packages a tree as it stands, with no build section.
#pragma once

#include "package/contents.h"

const char *spec_file_text(struct arena *arena, const struct bundle *bundle,
                           const struct contents *contents, const struct target *target);
