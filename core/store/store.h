// Finished work, named by its key. An entry appears by one rename, and never changes.
#pragma once

#include "util/progress.h"
#include "util/text.h"

#define STORE_BUILDS "builds"     // a folder: tree/, and build.json
#define STORE_AUDITS "audits"     // an empty file: the audit passed
#define STORE_PACKAGES "packages" // a folder: the RPMs and their spec

const char *store_path(struct arena *arena, const char *home, const char *shelf, const char *name,
                       const char *key);
// Waits for any other run that is making the entry. It only saves double work. -1 on failure.
int store_lock(const char *entry, const struct progress *progress, const char *subject,
               struct error *error);
// An empty folder to fill; NULL on failure.
const char *store_draft(struct arena *arena, const char *entry, struct error *error);
bool store_commit(const char *draft, const char *entry, struct error *error);
