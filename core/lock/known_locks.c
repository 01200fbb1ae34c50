#include "lock/known_locks.h"

#include "lock/lock_file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>
#include <unistd.h>

// This folder of the home has a symbolic link to each remembered place.
#define LINKS_FOLDER "known-locks"

enum { COMMIT_DIGITS = 40, SHA256_DIGITS = 64 };

void known_locks_add(const char *home, const char *path)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *folder = path_absolute(arena, LOCKS_FOLDER), *file = path_absolute(arena, path);
    const char *place = path_below(file, folder) ? folder : file;
    const char *link =
        text_format(arena, "%s/" LINKS_FOLDER "/%.16s", home, hash_text(arena, place));
    // The link usually exists already. A home that cannot be written gets no downloads either.
    AUTO_ERROR struct error ignored = {0};
    if (folder_create(path_parent(arena, link), &ignored) && symlink(place, link) == 0)
        folder_sync(path_parent(arena, link), &ignored);
}

bool locks_in_folder(struct arena *arena, const char *folder, strings *paths, struct error *error)
{
    tree_entries entries = {0};
    if (path_is_folder(folder) && !tree_list(arena, folder, &entries, error))
        return false;
    FOR_EACH (entry, entries)
        if (text_ends(entry->path, ".lock") && *path_name(entry->path) != '.')
            PUSH(arena, *paths, path_join(arena, folder, entry->path));
    return true;
}

// Every text of a digest's length counts, so a field that the lock gains later is covered too.
static void add_digests(struct arena *arena, json_t *value, strings *digests)
{
    size_t length = json_string_length(value), index;
    const char *key;
    json_t *member;
    if (length == COMMIT_DIGITS || length == SHA256_DIGITS)
        PUSH(arena, *digests, text_copy(arena, json_string_value(value)));
    json_object_foreach (value, key, member)
        add_digests(arena, member, digests);
    json_array_foreach (value, index, member)
        add_digests(arena, member, digests);
}

bool known_locks_digests(struct arena *arena, const char *home, strings *digests,
                         struct error *error)
{
    const char *links = path_join(arena, home, LINKS_FOLDER);
    strings names = folder_names(arena, links), paths = {0};
    if (!locks_in_folder(arena, LOCKS_FOLDER, &paths, error))
        return false;
    FOR_EACH (name, names) {
        const char *place = path_read_link(arena, path_join(arena, links, *name));
        if (!place || !path_exists(place))
            continue;
        if (!path_is_folder(place))
            PUSH(arena, paths, place);
        else if (!locks_in_folder(arena, place, &paths, error))
            return false;
    }
    FOR_EACH (path, paths) {
        json_auto_t *lock = lock_file_read(*path, error);
        if (!lock)
            return error_set(error, error->kind,
                             "%s\ngc cannot tell which downloads that lock needs, and has removed "
                             "nothing",
                             error->text);
        add_digests(arena, lock, digests);
    }
    return true;
}
