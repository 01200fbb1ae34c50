#include "sandbox/merged_usr.h"

#include "util/map.h"
#include "util/path.h"
#include "util/tree.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool link_entry(struct arena *arena, const struct mount *layer, const char *path,
                       const char *link)
{
    // A layer's own link is copied as it is, so that a relative one resolves in the merged /usr.
    const char *target = path_read_link(arena, path_join(arena, layer->source, path));
    return symlink(target ? target : path_join(arena, layer->target, path), link) == 0;
}

// A host has tens of thousands of these pages, and no build or test reads them.
static bool holds_manuals(const char *folder)
{
    return path_below(folder, "share/man") || path_below(folder, "share/info");
}

// `layers` has the uppermost first, and the root last. A folder that several layers have is made
// and merged in turn. Anything else becomes a link into its layer.
static bool merge(struct arena *arena, mount_list layers, const char *links, const char *folder)
{
    struct map seen = {0};
    const struct mount *root = &layers.items[layers.count - 1];
    FOR_EACH (layer, layers) {
        if (layer == root && holds_manuals(folder))
            break;
        strings names = folder_names(arena, path_join(arena, layer->source, folder));
        FOR_EACH (name, names) {
            if (map_get(&seen, *name))
                continue;
            map_put(arena, &seen, *name, *name);
            const char *path = *folder ? path_join(arena, folder, *name) : *name,
                       *link = path_join(arena, links, path);
            // The sandbox mounts over /usr/local, which therefore has to be a real folder.
            if (text_equal(path, "local")) {
                if (mkdir(link, 0755) != 0)
                    return false;
                continue;
            }
            bool shared = false;
            for (const struct mount *other = layer + 1; other < layers.items + layers.count;
                 other++)
                shared |= path_is_folder(path_join(arena, layer->source, path)) &&
                          path_is_folder(path_join(arena, other->source, path));
            if (shared ? mkdir(link, 0755) != 0 || chmod(link, 0755) != 0 ||
                             !merge(arena, layers, links, path)
                       : !link_entry(arena, layer, path, link))
                return false;
        }
    }
    return true;
}

bool merged_usr_make(struct arena *arena, const char *root, mount_list *mounts,
                     struct merged_usr *merged, struct error *error)
{
    mount_list layers = {0}, others = {0};
    FOR_EACH (mount, *mounts) {
        if (text_equal(mount->target, SYSTEM_PREFIX))
            PUSH(arena, layers,
                 {mount->source, text_format(arena, "/.layers/%zu/usr", layers.count), false});
        else
            PUSH(arena, others, *mount);
    }
    if (!layers.count)
        return true;
    PUSH(arena, layers, {path_join(arena, root, "usr"), "/.layers/root/usr", false});
    // A pinned root's links are relative and may lead out of its /usr, so the whole root is
    // mounted.
    if (!text_equal(root, "/"))
        PUSH(arena, others, {root, "/.layers/root", false});
    FOR_EACH (layer, layers)
        PUSH(arena, others, *layer);
    *mounts = others;
    if (merged->links)
        return true;
    AUTO_ARENA struct arena *scratch = arena_new();
    const char *links = folder_create_tmp(scratch, "/tmp", error);
    if (!links)
        return false;
    merged->links = strdup(links);
    if (merged->links && merge(scratch, layers, links, ""))
        return true;
    error_errno(error, "cannot fill %s", links);
    merged_usr_remove(merged);
    return false;
}

void merged_usr_remove(struct merged_usr *merged)
{
    if (merged->links)
        tree_discard(merged->links);
    free(merged->links);
    merged->links = NULL;
}
