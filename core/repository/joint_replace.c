#include "repository/joint_replace.h"

#include "repository/repository.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// This folder holds old/ and new/, and the shared link that leads to either.
#define WORK ".switch"
#define SHARED_LINK WORK "/now"

static const char *link_target(struct arena *arena, const char *place)
{
    struct buffer target = {.arena = arena};
    for (const char *slash = strchr(place, '/'); slash; slash = strchr(slash + 1, '/'))
        buffer_add(&target, "../");
    buffer_add(&target, SHARED_LINK "/%s", path_name(place));
    return buffer_text(&target);
}

static bool put_link(struct arena *arena, const char *folder, const char *place, const char *target,
                     struct error *error)
{
    const char *tmp = path_join(arena, folder, WORK "/link"),
               *path = path_join(arena, folder, place);
    if (symlink(target, tmp) != 0 || rename(tmp, path) != 0)
        return error_errno(error, "cannot create %s", path);
    return folder_sync(path_parent(arena, path), error);
}

static bool fill_old_and_new(struct arena *arena, const char *folder, const char *prepared,
                             strings places, struct error *error)
{
    const char *old = path_join(arena, folder, WORK "/old"),
               *new = path_join(arena, folder, WORK "/new");
    if (!repository_make_folder(old, error) || !repository_make_folder(new, error))
        return false;
    FOR_EACH (place, places) {
        const char *name = path_name(*place), *present = path_join(arena, folder, *place);
        const char *next = path_join(arena, prepared, *place);
        if (path_exists(present) && !file_copy(present, path_join(arena, old, name), error))
            return false;
        if (chmod(next, 0644) != 0)
            return error_errno(error, "cannot write %s", present);
        if (!file_rename(next, path_join(arena, new, name), error))
            return false;
    }
    return true;
}

static bool replace_one_by_one(struct arena *arena, const char *folder, strings places,
                               struct error *error)
{
    FOR_EACH (place, places) {
        const char *next = text_format(arena, "%s/" WORK "/new/%s", folder, path_name(*place));
        if (!file_rename(next, path_join(arena, folder, *place), error))
            return false;
    }
    return true;
}

static bool switch_links(struct arena *arena, const char *folder, strings places,
                         struct error *error)
{
    const char *shared = path_join(arena, folder, SHARED_LINK);
    if (symlink("old", shared) != 0)
        return errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS
                   ? replace_one_by_one(arena, folder, places, error)
                   : error_errno(error, "cannot create %s", shared);
    if (!folder_sync(path_parent(arena, shared), error))
        return false;
    FOR_EACH (place, places)
        if (!put_link(arena, folder, *place, link_target(arena, *place), error))
            return false;
    return put_link(arena, folder, SHARED_LINK, "new", error);
}

bool joint_replace(const char *folder, const char *prepared, strings places, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    if (fill_old_and_new(arena, folder, prepared, places, error) &&
        switch_links(arena, folder, places, error))
        return joint_replace_finish(folder, places, error);
    AUTO_ERROR struct error left_to_next_run = {0};
    joint_replace_finish(folder, places, &left_to_next_run);
    return false;
}

bool joint_replace_is_unfinished(const char *folder)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return path_exists(path_join(arena, folder, WORK));
}

bool joint_replace_finish(const char *folder, strings places, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *plain = path_join(arena, folder, WORK "/plain");
    FOR_EACH (place, places) {
        const char *path = path_join(arena, folder, *place);
        if (!text_equal(path_read_link(arena, path), link_target(arena, *place)))
            continue;
        if (!path_exists(path))
            unlink(path); // the old files had none at this place
        else if (!file_copy_scratch(path, plain, error) || !file_rename(plain, path, error))
            return false;
    }
    return tree_remove(path_join(arena, folder, WORK), error);
}
