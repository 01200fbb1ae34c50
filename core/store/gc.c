#include "store/gc.h"

#include "store/gc_guard.h"
#include "store/store.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#define RECORD_START ".record-"

struct item {
    const char *path;
    const char *record; // of a build tree; else NULL
    long long bytes;
    double used;
    bool leftover; // from an interrupted run
};
typedef VECTOR(struct item) item_list;

static bool is_hex(const char *text, size_t least)
{
    return strlen(text) >= least && strspn(text, "0123456789abcdef") == strlen(text);
}

const char *gc_record_of_tree(struct arena *arena, const char *tree)
{
    return text_format(arena, "%s/" RECORD_START "%s", path_parent(arena, tree), path_name(tree));
}

bool gc_is_record_of_a_tree(struct arena *arena, const char *folder, const char *name)
{
    return text_starts(name, RECORD_START) &&
           path_exists(path_join(arena, folder, name + strlen(RECORD_START)));
}

static long long bytes_below(const char *folder)
{
    AUTO_ARENA struct arena *listing = arena_new();
    AUTO_ERROR struct error changing = {0};
    tree_entries entries = {0};
    long long bytes = 0;
    tree_list(listing, folder, &entries, &changing);
    FOR_EACH (entry, entries)
        bytes += entry->status.st_blocks * 512LL;
    return bytes;
}

static void add_item(struct arena *arena, const char *path, bool leftover, item_list *items)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    struct item item = {path, NULL, status.st_blocks * 512LL, gc_last_use(&status), leftover};
    if (S_ISDIR(status.st_mode)) {
        const char *record = gc_record_of_tree(arena, path);
        item.record = path_is_folder(record) ? record : NULL;
        item.bytes += bytes_below(path) + (item.record ? bytes_below(record) : 0);
    }
    PUSH(arena, *items, item);
}

static strings collected_folders(struct arena *arena, const char *home)
{
    strings folders = folder_names(arena, store_dir(arena, home, "")),
            logs = folder_names(arena, path_join(arena, home, "logs"));
    FOR_EACH (dir, folders)
        *dir = store_dir(arena, home, *dir);
    FOR_EACH (package, logs)
        PUSH(arena, folders, text_format(arena, "%s/logs/%s", home, *package));
    strings others = text_split(arena, "ccache checkouts downloads partial scratch verify", " ");
    FOR_EACH (name, others)
        PUSH(arena, folders, path_join(arena, home, *name));
    return folders;
}

// $HPCBUILD_HOME may hold the user's own files too. hpcbuild's files are known by their names,
// which end in a key or a digest.
static bool is_ours(struct arena *arena, const char *below, const char *name)
{
    if (text_starts(name, ".draft-") || text_equal(below, "logs/.batch"))
        return true;
    if (text_starts(below, "logs/"))
        return text_ends(name, ".log") && path_matches("?*.????????.log", name) &&
               is_hex(text_slice(arena, name + strlen(name) - strlen("01234567.log"), 8), 8);
    const char *dash = strrchr(name, '-');
    return text_starts(below, "store/") ? *name != '.' : is_hex(dash ? dash + 1 : name, 16);
}

static int leftovers_then_oldest(const void *left, const void *right)
{
    const struct item *one = left, *other = right;
    if (one->leftover != other->leftover)
        return other->leftover - one->leftover;
    return (one->used > other->used) - (one->used < other->used);
}

static item_list list_items(struct arena *arena, const char *home, const struct gc_run *gc)
{
    item_list items = {0};
    strings folders = collected_folders(arena, home);
    FOR_EACH (folder, folders) {
        const char *below = path_below(*folder, home);
        strings names = folder_names(arena, *folder);
        FOR_EACH (name, names) {
            bool leftover = text_starts(*name, ".draft-") || text_equal(below, "partial");
            bool spared = text_equal(below, "downloads") &&
                          (!gc->downloads || strings_have(gc->locked, *name));
            if (is_ours(arena, below, *name) && !gc_is_record_of_a_tree(arena, *folder, *name) &&
                (leftover || !spared))
                add_item(arena, path_join(arena, *folder, *name), leftover, &items);
        }
    }
    SORT(items, leftovers_then_oldest);
    return items;
}

static bool is_due(const struct gc_run *gc, const struct item *item)
{
    return item->leftover || (gc->max_bytes >= 0 && (double)gc->kept > gc->max_bytes) ||
           (gc->max_age >= 0 && item->used < (double)time(NULL) + 1 - gc->max_age);
}

// Running builds wait while gc holds its lock, so this only renames the items. The caller deletes
// them afterwards.
static bool move_items_aside(struct arena *arena, const char *home, item_list items,
                             struct gc_run *gc, strings *moved, struct error *error)
{
    AUTO_FD int gc_lock_fd = gc_lock(home, error);
    if (gc_lock_fd < 0)
        return false;
    double oldest_run = gc_oldest_run(home);
    FOR_EACH (item, items) {
        struct stat status;
        if (!is_due(gc, item) || lstat(item->path, &status) != 0)
            continue;
        if (gc_last_use(&status) >= oldest_run) {
            gc->in_use += item->bytes;
            continue;
        }
        if (item->record && !gc->dry_run && !gc->before_tree_removal(item->path, gc->context))
            continue;
        const char *path =
            gc->dry_run || item->leftover ? item->path : store_move_aside(arena, item->path, error);
        if (!path)
            return false;
        PUSH(arena, *moved, path);
        if (item->record && !gc->dry_run) {
            const char *record = store_move_aside(arena, item->record, error);
            if (!record)
                return false;
            PUSH(arena, *moved, record);
        }
        PUSH(arena, gc->removed, path_below(item->path, home));
        gc->freed += item->bytes;
        gc->kept -= item->bytes;
    }
    return true;
}

bool store_gc(struct arena *arena, const char *home, struct gc_run *gc, struct error *error)
{
    item_list items = list_items(arena, home, gc);
    strings moved = {0};
    FOR_EACH (item, items)
        gc->kept += item->bytes;
    if (!move_items_aside(arena, home, items, gc, &moved, error))
        return false;
    FOR_EACH (path, moved)
        if (!gc->dry_run && !tree_remove(*path, error))
            return false;
    return true;
}
