// `gather`: copies every download that a project's locks need into a folder, which a host with no
// network then uses as its mirror.
#pragma once

#include "pipeline/project.h"

struct gathered_file {
    const char *title;  // as in "ucx 1.13.1"
    const char *digest; // the file's name in the folder
};

struct gathering {
    const char *folder; // set by the caller
    strings locks;
    VECTOR(struct gathered_file) files;
};

// Takes the lock that `options` names and its base's, or else every lock of the project. No lock
// is written. If some files cannot be had, the rest are copied and the error names them all.
bool gather(struct runtime *runtime, const struct project_options *options,
            struct gathering *gathering, struct error *error);
