// An RPM file's signature, and its body: the header and payload, which signing leaves as they are.
#pragma once

#include "util/arena.h"

long long rpm_body_size(const char *path); // of the body; -1 if the file cannot be read
// The body's SHA-256; NULL if the file cannot be read.
const char *rpm_body_digest(struct arena *arena, const char *path);
bool rpm_body_is_whole(struct arena *arena, const char *path); // by the digests that it carries
bool rpm_has_signature(const char *path); // by any key; the signature is not verified
