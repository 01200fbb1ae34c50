// Which build root a run uses, and so which system it builds for.
#pragma once

#include "cli/session.h"

// Sets the session's root and target. A working session also makes a pinned root.
bool build_root_choose(struct session *session, struct error *error);
