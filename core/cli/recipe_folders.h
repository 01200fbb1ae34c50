// Which recipe folders a run searches.
#pragma once

#include "cli/session.h"

// Adds --recipes and ./recipes to the session's catalog. The lock is already read.
bool recipe_folders_add(struct session *session, struct error *error);
// Each folder in use, with its commit if it has one.
strings recipe_folders_describe(const struct session *session);
