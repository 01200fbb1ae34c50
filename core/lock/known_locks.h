// The locks whose downloads `gc` must keep. The home remembers where each project's locks are, so
// gc need not run in that project.
#pragma once

#include "util/text.h"

#define LOCKS_FOLDER "locks"

// Remembers this project's locks folder, and `path` too if that lock lies elsewhere.
void known_locks_add(const char *home, const char *path);
// Adds each checksum and commit that this project's locks or the remembered locks have. Fails if
// a lock cannot be read.
bool known_locks_digests(struct arena *arena, const char *home, strings *digests,
                         struct error *error);
// Adds the path of each *.lock in the folder, at any depth.
bool locks_in_folder(struct arena *arena, const char *folder, strings *paths, struct error *error);
