// SHA-256, as 64 lower-case hex digits. The functions that read files return NULL on failure.
#pragma once

#include "util/tree.h"

const char *hash_bytes(struct arena *arena, const void *bytes, size_t length);
const char *hash_text(struct arena *arena, const char *text);
const char *hash_fd(struct arena *arena, int fd); // from its present offset to its end
const char *hash_file(struct arena *arena, const char *path, struct error *error);
// Hashes the names, contents, links and execute bits of these entries of the folder `top`. The
// entries must be in tree_list's order.
const char *hash_entries(struct arena *arena, const char *top, tree_entries entries,
                         struct error *error);

// Adds a labelled value to a text that is to be hashed, with the value's length, so that different
// fields never give the same text.
void hash_field(struct buffer *text, const char *label, const char *value);
// Returns a key for a map, which only the same label and the same items give. The label must have
// no colon.
const char *strings_as_key(struct arena *arena, const char *label, strings items);
