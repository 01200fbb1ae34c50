#include "store/usage.h"

#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>
#include <uuid/uuid.h>

#define GATE ".gate"

int usage_pause(const char *home, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return file_lock(path_join(arena, home, "runs/" GATE), NULL, NULL, error);
}

struct usage usage_begin(struct arena *arena, const char *home)
{
    AUTO_ERROR struct error unwritable = {0};
    AUTO_FD int pause = usage_pause(home, &unwritable);
    uuid_t id;
    char name[37];
    uuid_generate_random(id);
    uuid_unparse_lower(id, name);
    const char *path = text_format(arena, "%s/runs/%s", home, name);
    int lock = pause < 0 ? -1 : file_lock(path, NULL, NULL, &unwritable);
    return (struct usage){lock < 0 ? NULL : path, lock};
}

void usage_end(const struct usage *usage)
{
    if (!usage->path)
        return;
    unlink(usage->path);
    close(usage->lock);
}

bool usage_take(const char *home, const char *path)
{
    if (!path_exists(path))
        return false;
    AUTO_ERROR struct error unwritable = {0};
    AUTO_FD int pause = usage_pause(home, &unwritable);
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 || path_exists(path);
}

double usage_time(const struct stat *status)
{
    return (double)status->st_ctim.tv_sec + (double)status->st_ctim.tv_nsec / 1e9;
}

double usage_horizon(const char *home)
{
    AUTO_ARENA struct arena *arena = arena_new();
    double horizon = INFINITY;
    strings names = folder_names(arena, path_join(arena, home, "runs"));
    FOR_EACH (name, names) {
        const char *path = text_format(arena, "%s/runs/%s", home, *name);
        struct stat status;
        if (text_equal(*name, GATE) || stat(path, &status) != 0)
            continue;
        AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
        struct flock holder = {.l_type = F_RDLCK};
        if (fd >= 0 && fcntl(fd, F_GETLK, &holder) == 0 && holder.l_type == F_UNLCK)
            unlink(path); // that run was killed
        else if (usage_time(&status) < horizon)
            horizon = usage_time(&status);
    }
    return horizon;
}
