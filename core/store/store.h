// The store holds finished work, named by its key. An entry appears by one rename, and never
// changes.
#pragma once

#include "util/progress.h"
#include "util/text.h"

// A later layout will take another folder, so that releases can share one home.
#define STORE_LAYOUT "1"

// The store's subfolders, and what an entry of each is.
#define STORE_BUILDS "builds"     // a folder with tree/ and build.json
#define STORE_AUDITS "audits"     // an empty file, which says that an audit passed
#define STORE_PACKAGES "packages" // a folder with the RPMs and their spec
#define STORE_ROOTS "roots"       // a folder with tree/ and the list of its packages

// Refuses a store that a later release has converted to its own format.
bool store_check_format(const char *home, struct error *error);

const char *store_dir(struct arena *arena, const char *home, const char *dir);
const char *store_path(struct arena *arena, const char *home, const char *dir, const char *name,
                       const char *key);
// Makes a temporary folder in the home's partial/, where `gc` finds what a killed run has left.
// NULL on failure.
const char *store_partial_folder(struct arena *arena, const char *home, struct error *error);
// Waits for any other run that is making the entry, so that the work is not done twice. Returns the
// lock's descriptor, or -1 on failure.
int store_lock(const char *entry, const struct progress *progress, const char *subject,
               struct error *error);
// Whether another process has that lock. Asking would release a lock of this process.
bool store_is_locked(const char *entry);
// Makes an empty temporary folder, to fill and pass to store_commit; NULL on failure.
const char *store_tmp(struct arena *arena, const char *entry, struct error *error);
// Writes a checksum of the folder's files into it, syncs it to disk, and renames it to `entry`.
bool store_commit(const char *tmp, const char *entry, struct error *error);
// Whether the folder's files match its checksum, and that checksum was written for `entry`. The
// error is set only if the folder cannot be read.
bool store_is_whole(const char *folder, const char *entry, struct error *error);
bool store_require_whole(const char *entry, struct error *error);
// Renames an entry before it is removed, so that no run finds it half gone. Returns its temporary
// name, or NULL on failure.
const char *store_move_aside(struct arena *arena, const char *entry, struct error *error);
