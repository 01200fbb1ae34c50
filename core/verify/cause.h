// A guess at why two builds of one file differ.
#pragma once

#include "util/text.h"

struct bytes {
    const char *data;
    size_t length;
};

const char *cause_of_difference(struct arena *arena, struct bytes first, struct bytes second);
