#include "store/store.h"

#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#define CHECKSUM_FILE "seal"

enum { FORMAT = 1 };

bool store_check_format(const char *home, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error unwritable = {0}; // doctor reports a home that cannot be written
    const char *path = path_join(arena, home, "store/format.json");
    json_auto_t *record = json_pack("{si}", "format", FORMAT);
    if (!path_exists(path)) {
        json_write(path, record, &unwritable);
        return true;
    }
    json_auto_t *found = json_read_versioned(path, "store", FORMAT, error);
    return found;
}

const char *store_dir(struct arena *arena, const char *home, const char *dir)
{
    return text_format(arena, "%s/store/" STORE_LAYOUT "/%s", home, dir);
}

const char *store_path(struct arena *arena, const char *home, const char *dir, const char *name,
                       const char *key)
{
    return text_format(arena, "%s/%s-%.32s", store_dir(arena, home, dir), name, key);
}

struct waiter {
    const struct progress *progress;
    const char *subject;
};

static void report_wait(void *context)
{
    const struct waiter *waiter = context;
    progress_report(waiter->progress, PROGRESS_PHASE, waiter->subject, "waiting for another run");
}

const char *store_partial_folder(struct arena *arena, const char *home, struct error *error)
{
    return folder_create_tmp(arena, path_join(arena, home, "partial"), error);
}

static const char *lock_file(struct arena *arena, const char *entry)
{
    return text_format(arena, "%s/.locks/%s", path_parent(arena, entry), path_name(entry));
}

int store_lock(const char *entry, const struct progress *progress, const char *subject,
               struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return file_lock(lock_file(arena, entry), report_wait, &(struct waiter){progress, subject},
                     error);
}

bool store_is_locked(const char *entry)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_FD int fd = open(lock_file(arena, entry), O_RDONLY | O_CLOEXEC);
    struct flock holder = {.l_type = F_RDLCK};
    return fd >= 0 && fcntl(fd, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}

const char *store_tmp(struct arena *arena, const char *entry, struct error *error)
{
    return folder_create_tmp(arena, path_parent(arena, entry), error);
}

static const char *checksum_line(struct arena *arena, const char *folder, const char *entry,
                                 struct error *error)
{
    AUTO_ARENA struct arena *listing = arena_new();
    tree_entries entries = {0}, summed = {0};
    if (!tree_list(listing, folder, &entries, error))
        return NULL;
    FOR_EACH (file, entries)
        if (!path_below(file->path, CHECKSUM_FILE))
            PUSH(listing, summed, *file);
    const char *sum = hash_entries(arena, folder, summed, error);
    return sum ? text_format(arena, "%s  %s\n", sum, path_name(entry)) : NULL;
}

bool store_is_whole(const char *folder, const char *entry, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *path = path_join(arena, folder, CHECKSUM_FILE);
    if (!path_exists(path) && (errno == ENOENT || errno == ENOTDIR))
        return false;
    const char *checksum = file_read(arena, path, NULL, error);
    return checksum && text_equal(checksum, checksum_line(arena, folder, entry, error));
}

bool store_require_whole(const char *entry, struct error *error)
{
    AUTO_ERROR struct error unreadable = {0};
    return store_is_whole(entry, entry, &unreadable) ||
           error_set(error, ERROR_FAILED, "%s: %s; `hpcbuild repair` mends the store", entry,
                     unreadable.text ? unreadable.text : "it has changed since it was built");
}

const char *store_move_aside(struct arena *arena, const char *entry, struct error *error)
{
    const char *tmp =
        text_format(arena, "%s/.draft-%s", path_parent(arena, entry), path_name(entry));
    tree_discard(tmp);
    if (rename(entry, tmp) == 0 || errno == ENOENT)
        return tmp;
    error_errno(error, "cannot remove %s", entry);
    return NULL;
}

bool store_commit(const char *tmp, const char *entry, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *checksum = checksum_line(arena, tmp, entry, error);
    if (!checksum || !file_write_scratch(path_join(arena, tmp, CHECKSUM_FILE), checksum, error) ||
        !tree_sync(tmp, error))
        return false;
    if (rename(tmp, entry) == 0)
        return folder_sync(path_parent(arena, entry), error);
    // Where locks hold only within one host, a run on another host may have finished first. Its
    // entry has the same key, so ours is dropped.
    if (errno == ENOTEMPTY || errno == EEXIST)
        return tree_remove(tmp, error);
    return error_errno(error, "cannot create %s", entry);
}
