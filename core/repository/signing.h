// Signs RPMs and the index with a key from the user's GnuPG keyring.
#pragma once

#include "util/text.h"

struct signing_request {
    const char *name;            // as gpg takes it
    const char *shown;           // for messages, as in "--sign Site"
    const char *passphrase_file; // NULL leaves the passphrase to gpg-agent and the terminal
    const char *dist;            // of the nodes
};

struct signing_key {
    const char *fingerprint;
    const char *passphrase; // NULL unless it came from a file
};

// The one secret key that the name means. NULL unless the key can sign now, and the rpm of this
// host and of the nodes can use it.
const struct signing_key *
signing_find_key(struct arena *arena, const struct signing_request *request, struct error *error);
const char *signing_short_id(const char *fingerprint); // the last 8 digits, as rpm shows them
bool signing_sign_rpms(struct arena *arena, const struct signing_key *key, strings paths,
                       struct error *error);
bool signing_sign_file(struct arena *arena, const struct signing_key *key, const char *path,
                       struct error *error); // writes PATH.asc
// Writes the public key to `path`.
bool signing_export(struct arena *arena, const struct signing_key *key, const char *path,
                    struct error *error);
