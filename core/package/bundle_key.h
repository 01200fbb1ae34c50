// The KEY of a release: a hash over all that can change a bundle's RPMs.
#pragma once

#include "package/bundle.h"

const char *bundle_key(struct arena *arena, const struct bundle *bundle, strings tools);
