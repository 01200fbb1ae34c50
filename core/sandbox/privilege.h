// Root stays root to the file system inside bubblewrap, so it becomes `nobody` first.
#pragma once

#include "model/layout.h"

struct handover {
    unsigned user;              // 0 for nobody
    VECTOR(struct mount) binds; // from a folder that `nobody` cannot reach, to one that it can
};

// Where bubblewrap will find `source` once handover_perform has run.
const char *handover_add(struct arena *arena, struct handover *handover, const char *source);
// In the child that is about to become bubblewrap. Does nothing for an ordinary user.
bool handover_perform(const struct handover *handover, struct error *error);
