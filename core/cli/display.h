// Progress on stderr: live on a terminal, plain lines in a pipe.
#pragma once

#include "util/progress.h"
#include "util/text.h"

enum verbosity {
    DISPLAY_QUIET, // only notes, such as warnings
    DISPLAY_NORMAL,
    DISPLAY_VERBOSE, // also the builds' own output
};

struct progress display_open(struct arena *arena, enum verbosity verbosity);
void display_close(const struct progress *progress); // takes the live lines off the screen
