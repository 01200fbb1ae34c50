// Where a release's source code comes from.
#pragma once

#include "util/text.h"

enum source_kind { SOURCE_URL, SOURCE_GIT, SOURCE_PATH, SOURCE_APT };

struct source {
    enum source_kind kind;
    const char *location; // a URL, an absolute path, or a Debian source package's name
    strings mirrors;      // more URLs of the same bytes
    strings checksums;    // each accepted SHA-256, in lower case; git and a bare path have none
    const char *sha256;   // the first of `checksums`, or NULL
    const char *commit;   // for git
    const char *suite;    // for apt, as in "bookworm"
    const char *inside;   // the folder or archive within the download that is the real source
    const char *prepare;  // shell text that makes this source look like upstream's
    strings system;       // system names that `prepare` needs
};

// The one source of a release that this run uses.
struct chosen_source {
    const struct source *source;
    const char *digest;                   // the SHA-256 of the file or folder, or the commit
    const char *path;                     // the file or folder on this host
    const struct folder_files *folder;    // if `path` is a folder, the files that count; else NULL
    const struct second_source *second;   // NULL for the release's own source
    VECTOR(struct chosen_source) seconds; // of the release's own source: the recipe's `source`s
};
