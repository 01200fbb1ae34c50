// Which releases `promote --only` takes.
#pragma once

#include "operations/promotion.h"

// Sets `chosen` to the releases that --only names, and to those that they need and TO cannot
// supply. Each name that --only could have for this repository is added to `known`.
bool promote_select(struct promotion *promotion, strings *known, struct error *error);
