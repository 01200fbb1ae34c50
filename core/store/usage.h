// What running builds use, so that `gc` leaves it alone. A run leaves a locked file while it lasts,
// and moves the change time of whatever it takes. All that is newer than the oldest run is in use.
#pragma once

#include "util/text.h"

#include <sys/stat.h>

struct usage {
    const char *path; // NULL if the home cannot be written
    int lock;
};

struct usage usage_begin(struct arena *arena, const char *home);
void usage_end(const struct usage *usage);
// Whether the file or folder is there. If so, it stays until this run ends.
bool usage_take(const char *home, const char *path);

// While the descriptor is open, no run begins or takes anything. -1 on failure.
int usage_pause(const char *home, struct error *error);
// When the oldest run began, or infinity. Call it during a pause.
double usage_horizon(const char *home);
double usage_time(const struct stat *status); // when that was last made or taken
