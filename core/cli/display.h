// Progress on stderr: live on a terminal, plain lines in a pipe.
#pragma once

#include "util/progress.h"
#include "util/text.h"

struct progress display_open(struct arena *arena);
void display_close(const struct progress *progress); // takes the live lines off the screen
