// bubblewrap's --die-with-parent starts to hold only once the sandbox is set up. Killed before
// that, it leaves a process behind for ever.
#pragma once

#include "util/error.h"

#include <sys/types.h>

// In a child of `parent` that is about to become bubblewrap. It forks, and returns only in the new
// process. The old one stays to kill whatever is left when bubblewrap or `parent` ends.
bool reaper_stand_by(pid_t parent, struct error *error);
