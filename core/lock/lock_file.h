// A lock as a file: reading it with every value checked, and writing one run's changes into it.
#pragma once

#include "util/json.h"

enum { LOCK_FORMAT = 3 };

// The caller owns the result. A missing file gives an empty object; NULL on failure.
json_t *lock_file_read(const char *path, struct error *error);
// Applies the differences between `before` and `after` to the file, so that what other runs have
// written there meanwhile is kept.
bool lock_file_update(const char *path, json_t *before, json_t *after, struct error *error);
// `owner` is the variant that the file names, or NULL.
bool lock_file_check_variant(const char *path, const char *owner, const char *variant,
                             struct error *error);
// Tries whether a file of this content can be written at the path. The trial leaves nothing behind.
bool lock_file_check_writable(const char *path, const json_t *content, struct error *error);
