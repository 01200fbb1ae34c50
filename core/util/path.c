#include "util/path.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/')
        return text_copy(arena, name);
    return TEXT_CONCAT(arena, folder, !*name || text_ends(folder, "/") ? "" : "/", name);
}

char *path_parent(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return text_copy(arena, ".");
    return text_slice(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_absolute(struct arena *arena, const char *path)
{
    char here[PATH_MAX];
    if (path[0] != '/' && getcwd(here, sizeof here))
        path = path_join(arena, here, path);
    strings parts = text_split(arena, path, "/"), kept = {0};
    FOR_EACH (part, parts) {
        if (text_equal(*part, ".."))
            kept.count -= kept.count > 0;
        else if (!text_equal(*part, "."))
            PUSH(arena, kept, *part);
    }
    return text_format(arena, "/%s", strings_join(arena, kept, "/"));
}

const char *path_below(const char *path, const char *folder)
{
    if (!text_starts(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    if (!*rest || text_ends(folder, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

bool path_matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
}

bool path_matches_any(strings patterns, const char *path)
{
    FOR_EACH (pattern, patterns)
        if (path_matches(*pattern, path))
            return true;
    return false;
}

const char *path_read_link(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length < 0 ? NULL : text_slice(arena, target, (size_t)length);
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_same(const char *one, const char *other)
{
    struct stat left, right;
    return stat(one, &left) == 0 && stat(other, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}
