#include "repository/repository.h"

#include "fetch/download.h"
#include "fetch/url.h"
#include "repository/file_tree.h"
#include "repository/recovery.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>
#include <unistd.h>

const char *repository_downloads(struct repository *repository, struct error *error)
{
    if (!repository->downloads)
        repository->downloads =
            repository->scratch
                ? folder_create_tmp(repository->arena, repository->scratch, error)
                : store_partial_folder(repository->arena, repository->fetcher->home, error);
    return repository->downloads;
}

void repository_close(struct repository *repository)
{
    if (repository->downloads)
        tree_discard(repository->downloads);
    repository->downloads = NULL;
}

// Sets `path` to NULL if the previous copy has no such file.
static bool find_in_previous(struct repository *repository, const char *place, const char **path,
                             struct error *error)
{
    struct arena *arena = repository->arena;
    const char *file = path_join(arena, repository->previous_place, place);
    if (url_has_scheme(repository->previous_place)) {
        const char *url = file, *downloads = repository_downloads(repository, error);
        if (!downloads)
            return false;
        file = path_join(arena, downloads, path_name(place));
        if (!path_exists(file) && !download_file(repository->fetcher, url, file, error) &&
            !repository->fetcher->absent)
            return false;
        error_clear(error);
    }
    *path = path_exists(file) ? file : NULL;
    return true;
}

bool repository_find_file(struct repository *repository, const char *place, const char **path,
                          struct error *error)
{
    // A file that the record does not list may be left from a killed run, with other contents.
    bool listed = map_get(&repository->own.files, place);
    const char *own = listed ? path_join(repository->arena, repository->folder, place) : NULL;
    *path = own && path_exists(own) ? own : NULL;
    return *path || !map_get(&repository->previous.files, place) ||
           find_in_previous(repository, place, path, error);
}

const char *repository_find_extra(struct repository *repository, const char *place)
{
    // Some servers answer 403 for a file that they lack, so any failure counts as absent.
    AUTO_ERROR struct error absent = {0};
    const char *path;
    if (repository->record != &repository->own.record)
        return find_in_previous(repository, place, &path, &absent) ? path : NULL;
    path = path_join(repository->arena, repository->folder, place);
    return path_exists(path) ? path : NULL;
}

bool repository_load_details(struct repository *repository, struct record_entry *entry,
                             struct error *error)
{
    struct arena *arena = repository->arena;
    if (entry->details->loaded)
        return true;
    const char *path = NULL;
    if (entry->details_digest &&
        !repository_find_file(repository, entry_details_place(arena, entry), &path, error))
        return false;
    const char *digest = path ? hash_file(arena, path, error) : NULL;
    if (path && !digest)
        return false;
    if (path && text_equal(digest, entry->details_digest))
        return details_read(arena, path, entry->details, error);
    strings rpms = {0};
    FOR_EACH (file, entry->files) {
        const char *place = record_rpm_place(arena, repository->record, *file);
        if (!repository_find_file(repository, place, &path, error))
            return false;
        if (path)
            PUSH(arena, rpms, path);
    }
    const char *scratch = repository_downloads(repository, error);
    return scratch && recover_details(arena, repository->record, entry, rpms, scratch, error);
}

bool repository_load_current(struct repository *repository, struct error *error)
{
    FOR_EACH (entry, repository->record->packages)
        if (entry->current && !repository_load_details(repository, entry, error))
            return false;
    return true;
}

// `path` is NULL if there is no record.
static bool read_copy(const struct repository *repository, const char *path, const char *shown,
                      struct repository_copy *copy, struct error *error)
{
    struct arena *arena = repository->arena;
    const char *digest = path ? hash_file(arena, path, error) : NULL;
    if (path && !digest)
        return false;
    if (text_equal(digest, copy->record_digest))
        return true;
    *copy = (struct repository_copy){.record_digest = digest};
    const struct record *record = &copy->record;
    if (path &&
        !record_read(arena, path, path_join(arena, shown, RECORD_NAME), &copy->record, error))
        return false;
    if (record->variant && repository->variant &&
        !(text_equal(record->variant, repository->variant) &&
          text_equal(record->target, repository->target)))
        return error_set(error, ERROR_INPUT,
                         "%s is the repository of %s for %s, and this run is of %s for %s; name "
                         "another folder",
                         shown, record->variant, record->target, repository->variant,
                         repository->target);
    strings places = record_kept_files(arena, record);
    FOR_EACH (place, places)
        map_put(arena, &copy->files, *place, *place);
    return true;
}

static bool read_own(struct repository *repository, struct error *error)
{
    struct arena *arena = repository->arena;
    const char *path = path_join(arena, repository->folder, RECORD_NAME);
    bool exists = path_exists(path);
    if (!exists && path_exists(path_join(arena, repository->folder, "repodata/repomd.xml")))
        return error_set(error, ERROR_INPUT,
                         "%s is a repository without " RECORD_NAME ", so its packages would be "
                         "unlisted; restore that file, or publish to another --out",
                         repository->shown);
    return read_copy(repository, exists ? path : NULL, repository->shown, &repository->own, error);
}

static bool read_previous(struct repository *repository, struct error *error)
{
    const char *path, *shown = url_shown(repository->arena, repository->previous_place);
    if (!find_in_previous(repository, RECORD_NAME, &path, error))
        return false;
    if (!path)
        return error_set(error, ERROR_INPUT,
                         "--previous: %s has lost its " RECORD_NAME " during this run; run the "
                         "command again",
                         shown);
    return read_copy(repository, path, shown, &repository->previous, error);
}

static bool choose_copy(struct repository *repository, struct error *error)
{
    struct arena *arena = repository->arena;
    struct record *own = &repository->own.record, *previous = &repository->previous.record;
    repository->record = record_continues(arena, own, previous) ? own : previous;
    return repository->record == own || record_continues(arena, previous, own) ||
           error_set(error, ERROR_FAILED,
                     "%s and --previous %s each have publications that the other lacks\n"
                     "Way out: remove %s if nodes use the other, or else leave out --previous",
                     repository->shown, url_shown(arena, repository->previous_place),
                     repository->shown);
}

// Format 1 names its target only in its RPMs' names, and its variant only in its SBOM's.
static void learn_names_of_format_1(struct repository *repository)
{
    struct arena *arena = repository->arena;
    const char *place = repository->folder ? repository->folder : repository->previous_place;
    strings steps = text_split(arena, place, "/"), names = folder_names(arena, place);
    repository->variant = steps.count > 1 ? steps.items[steps.count - 2] : "generic";
    repository->target = steps.items[steps.count - 1];
    FOR_EACH (name, names)
        if (text_ends(*name, ".cdx.json"))
            repository->variant = text_slice(arena, *name, strlen(*name) - strlen(".cdx.json"));
    FOR_EACH (entry, repository->record->packages) {
        const char *dist = strchr(entry->release + strcspn(entry->release, "h"), '.');
        FOR_EACH (file, entry->files) {
            strings parts = text_split(arena, *file, ".");
            const char *arch = parts.count > 2 ? parts.items[parts.count - 2] : "src";
            if (dist && !text_equal(arch, "src") && !text_equal(arch, "noarch"))
                repository->target = text_format(arena, "%s-%s", dist + 1, arch);
        }
    }
}

static void learn_names(struct repository *repository)
{
    repository->variant = repository->record->variant;
    repository->target = repository->record->target;
    if (repository->record->format == 1)
        learn_names_of_format_1(repository);
}

static bool migrate(struct repository *repository, struct error *error)
{
    FOR_EACH (entry, repository->record->packages) {
        if (entry->details->loaded)
            continue;
        if (!repository_load_details(repository, entry, error))
            return false;
        recover_from_format_1(repository->arena, repository->variant, entry);
    }
    file_tree_remember_folders(repository->arena, repository->record);
    return true;
}

bool repository_read(struct repository *repository, struct error *error)
{
    if ((repository->folder && !read_own(repository, error)) ||
        (repository->previous_place && !read_previous(repository, error)) ||
        !choose_copy(repository, error))
        return false;
    if (!repository->variant)
        learn_names(repository);
    return repository->record->format != 1 || migrate(repository, error);
}

// The user who signs is often not the one who builds, and the two then share a group.
static mode_t group_write_bit(struct arena *arena, const char *path)
{
    struct stat parent;
    bool shared = stat(path_parent(arena, path), &parent) == 0 && (parent.st_mode & S_ISGID);
    return shared ? parent.st_mode & S_IWGRP : 0;
}

bool repository_make_folder(const char *path, struct error *error)
{
    if (path_is_folder(path))
        return true;
    AUTO_ARENA struct arena *arena = arena_new();
    if (!repository_make_folder(path_parent(arena, path), error) || !folder_create(path, error))
        return false;
    // Mode bits are only added, so a folder that a group may write stays writable.
    struct stat status;
    mode_t wanted = 0755 | group_write_bit(arena, path);
    return (stat(path, &status) == 0 && ((status.st_mode & wanted) == wanted ||
                                         chmod(path, (status.st_mode & 07777) | wanted) == 0)) ||
           error_errno(error, "cannot make %s readable", path);
}

// A refused first publication removes the lock file, so a run that waited must look again.
static bool is_still_the_lock(const struct repository_lock *lock)
{
    struct stat held, named;
    return fstat(lock->fd, &held) == 0 && stat(lock->path, &named) == 0 &&
           held.st_ino == named.st_ino;
}

bool repository_lock(const struct repository *repository, struct repository_lock *lock,
                     struct error *error)
{
    struct arena *arena = repository->arena;
    *lock =
        (struct repository_lock){.fd = -1, .path = path_join(arena, repository->folder, ".lock")};
    do {
        fd_cleanup(&lock->fd);
        lock->fd = -1;
        for (const char *folder = repository->folder; !path_exists(folder);
             folder = path_parent(arena, folder))
            PUSH(arena, lock->created_folders, folder);
        lock->created_file = !path_exists(lock->path);
        if (!repository_make_folder(repository->folder, error))
            return false;
        lock->fd = file_lock(lock->path, NULL, NULL, error);
    } while (lock->fd >= 0 && !is_still_the_lock(lock));
    struct stat status;
    if (lock->fd >= 0 && lock->created_file && fstat(lock->fd, &status) == 0)
        fchmod(lock->fd, (status.st_mode & 0777) | 0644 | group_write_bit(arena, lock->path));
    return lock->fd >= 0;
}

void repository_unlock(struct repository_lock *lock, bool succeeded)
{
    if (lock->fd >= 0 && lock->created_file && !succeeded)
        unlink(lock->path);
    fd_cleanup(&lock->fd);
    FOR_EACH (folder, lock->created_folders)
        rmdir(*folder); // fails if the folder holds anything
}
