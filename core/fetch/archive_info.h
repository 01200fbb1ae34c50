// What a first recipe needs to know about an archive.
#pragma once

#include "util/text.h"

enum build_system {
    BUILD_UNKNOWN,
    BUILD_CONFIGURE,
    BUILD_CMAKE,
    BUILD_AUTORECONF,
    BUILD_MESON,
    BUILD_MAKE
};

struct archive_info {
    const char *name, *version; // NULL where neither the URL nor the archive tells
    const char *date;           // of its newest file, as YYYY-MM-DD; NULL if it keeps no times
    const char *top;            // the unpacked files, in the scratch folder
    strings license_files;      // at the archive's top
    enum build_system build_system;
};

// `file` was downloaded from `url`, and is extracted into the new folder `scratch`.
bool archive_info_read(struct arena *arena, const char *url, const char *file, const char *scratch,
                       struct archive_info *info, struct error *error);
