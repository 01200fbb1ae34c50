// `sign`: signs a finished repository, or changes its key.
#pragma once

#include "operations/operation.h"

// The caller sets the operation's `options` and `repository`.
bool sign_repository(struct operation *operation, struct error *error);
