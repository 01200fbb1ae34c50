// A repository as it stands: its folder, its record, and the earlier copy that --previous names.
#pragma once

#include "fetch/source.h"
#include "repository/record.h"
#include "util/map.h"

// The repository in --out, or the one that --previous names.
struct repository_copy {
    struct record record;
    const char *record_digest; // of the hpcbuild.json that `record` was read from
    struct map files;          // the places of the files that the record lists
};

struct repository {
    // Set by the caller.
    struct arena *arena;
    struct fetcher *fetcher;
    const char *variant;        // NULL, like `target`, to take whatever the record has
    const char *target;         // DIST-ARCH
    const char *folder;         // absolute; NULL if there is only the copy at `previous_place`
    const char *shown;          // the same, as the user would write it
    const char *previous_place; // the earlier copy's folder or URL; NULL if there is none
    // Another --out folder to look for the base in, apart from that of `previous_place`; or NULL.
    const char *earlier_out;
    const char *scratch; // where temporary folders go; NULL for the home
    // Set by repository_read.
    struct repository_copy own, previous;
    struct record *record; // of the copy that is ahead; the next publication starts from it
    const char *downloads; // a temporary folder, until repository_close
};

// Reads the records, unless they are unchanged since the last call. Format 1 is completed from
// its RPMs, in memory.
bool repository_read(struct repository *repository, struct error *error);
// Removes the downloads. The repository may be read again afterwards.
void repository_close(struct repository *repository);

// The lock that a run holds while it publishes.
struct repository_lock {
    int fd;
    const char *path;
    bool created_file;
    strings created_folders;
};
bool repository_lock(const struct repository *repository, struct repository_lock *lock,
                     struct error *error);
// Unless the run `succeeded`, this also removes the file and folders that locking created.
void repository_unlock(struct repository_lock *lock, bool succeeded);

// Finds a file that the record lists, in the folder or else in the previous copy, which may mean a
// download. `place` is relative to the repository. `path` is set to NULL if neither has the file.
bool repository_find_file(struct repository *repository, const char *place, const char **path,
                          struct error *error);
// A file that no record lists, such as the .repo file, in the copy that is ahead. NULL if absent.
const char *repository_find_extra(struct repository *repository, const char *place);
// If the entry's file of details is lost, the details are read from its RPMs instead.
bool repository_load_details(struct repository *repository, struct record_entry *entry,
                             struct error *error);
bool repository_load_current(struct repository *repository, struct error *error);

// A temporary folder, until repository_close. NULL on failure.
const char *repository_downloads(struct repository *repository, struct error *error);

// Makes a folder and its missing parents, so that everyone can read them. In a set-group-ID folder
// that its group may write, the group may write them too.
bool repository_make_folder(const char *path, struct error *error);
