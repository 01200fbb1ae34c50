// `history`: a repository's publications, and what each of them changed.
#pragma once

#include "repository/record.h"

#include <jansson.h>

const char *history_text(struct arena *arena, const struct record *record);
json_t *history_json(struct arena *arena, const struct record *record); // an array, oldest first
