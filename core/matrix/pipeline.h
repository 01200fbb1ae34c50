// A matrix as CI jobs: one that chooses the sources, one for each distinct build, and one for each
// repository. Builds pass from job to job through the shared cache.
#pragma once

#include "matrix/board.h"

struct pipeline_job {
    const char *id, *title;
    const char *command;
    strings needs; // ids
    strings tags;
    const char *arch;
    strings results; // the folders that it leaves; none for a build
};

struct pipeline {
    struct arena *arena;
    // Options for `matrix fetch`, for `build` and for `matrix run`.
    strings fetching, building, publishing;
    const char *cache;                // NULL leaves HPCBUILD_CACHE to the server's settings
    const char *reports;              // the folder of `matrix run`'s
    VECTOR(struct pipeline_job) jobs; // the first chooses the sources
};

void pipeline_plan(struct pipeline *pipeline, const struct board *board);
const char *pipeline_github(const struct pipeline *it);
const char *pipeline_gitlab(const struct pipeline *it);
