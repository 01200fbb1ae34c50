#include "share/share.h"

#include "share/remote.h"
#include "source/extract.h"
#include "source/tarball.h"
#include "source/url.h"
#include "store/store.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>
#include <sys/stat.h>

static bool is_entry(const struct share *share, const char *path)
{
    return text_starts(path_below(path, share->fetcher->home), "store/");
}

// The cache is laid out as a home is, with a tarball for each entry.
static const char *place_of(struct arena *arena, const struct share *share, const char *path)
{
    return text_format(arena, "%s%s",
                       path_join(arena, share->place, path_below(path, share->fetcher->home)),
                       is_entry(share, path) ? ".tar.gz" : "");
}

static void warn(const struct share *share, const struct progress *progress, const char *what,
                 const char *cause)
{
    AUTO_ARENA struct arena *arena = arena_new();
    progress_report(progress, PROGRESS_NOTE, NULL, "warning: the cache %s %s: %s",
                    url_shown(arena, share->place), what, cause);
}

static bool is_usable(const struct share *share, const char *downloads, struct error *why_not)
{
    if (!strstr(share->place, "://")) {
        if (!share->read_only)
            return folder_create(share->place, why_not);
        return path_is_folder(share->place) ||
               error_set(why_not, ERROR_FAILED, "there is no such folder");
    }
    if (share->fetcher->offline)
        return error_set(why_not, ERROR_FAILED, "--offline forbids it");
    // Any name will do: a server that is fit for this answers 404.
    struct arena *arena = share->fetcher->arena;
    return remote_look(arena, path_join(arena, downloads, "0"), why_not) != ATTEMPT_MISSED;
}

const struct share *share_open(struct fetcher *fetcher, const char *place, bool read_only)
{
    struct arena *arena = fetcher->arena;
    AUTO_ERROR struct error fault = {0};
    struct share *share = NEW(arena, struct share);
    if (text_starts(place, "file://"))
        place += strlen("file://");
    bool remote = strstr(place, "://");
    *share = (struct share){remote ? place : path_absolute(arena, place), read_only, fetcher};
    const char *downloads = path_join(arena, share->place, "downloads");
    if (!is_usable(share, downloads, &fault)) {
        warn(share, fetcher->progress, "is not used", fault.text);
        return NULL;
    }
    fetcher->share = downloads;
    return share;
}

bool share_has(const struct share *share, const char *path)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error fault = {0};
    enum attempt result = share->fetcher->share
                              ? remote_look(arena, place_of(arena, share, path), &fault)
                              : ATTEMPT_ABSENT;
    if (result == ATTEMPT_MISSED) {
        warn(share, share->fetcher->progress, "is no longer used", fault.text);
        share->fetcher->share = NULL;
    }
    return result == ATTEMPT_DONE;
}

void share_give(const struct share *share, const struct progress *progress, const char *path)
{
    if (share->read_only || !share->fetcher->share)
        return;
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error fault = {0};
    const char *draft = store_draft(arena, path, &fault),
               *file = draft && is_entry(share, path) ? path_join(arena, draft, "packed") : path;
    if (!draft || (file != path && !tarball_write(path, file, &fault)) ||
        !remote_put(arena, file, place_of(arena, share, path), &fault))
        warn(share, progress, text_format(arena, "did not take %s", path_name(path)), fault.text);
    if (draft)
        tree_discard(draft);
}

void share_offer(const struct share *share, const char *path)
{
    if (share && !share->read_only && path_exists(path) && !share_has(share, path))
        share_give(share, share->fetcher->progress, path);
}

static bool restore(const char *packed, const char *folder, const char *entry, struct error *error)
{
    if (!extract_installed(packed, folder, error))
        return false;
    chmod(folder, 0755);
    return store_is_whole(folder, entry, error)
               ? store_commit(folder, entry, error)
               : error_set(error, ERROR_FAILED, "it does not match its checksum");
}

bool share_take(const struct share *share, const struct progress *progress, const char *entry)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error fault = {0};
    struct fetcher fetcher = {
        .arena = arena, .progress = progress, .patience = share->fetcher->patience};
    const char *draft = share->fetcher->share ? store_draft(arena, entry, &fault) : NULL;
    if (!draft)
        return false;
    const char *packed = path_join(arena, draft, "packed");
    enum attempt result = remote_get(&fetcher, place_of(arena, share, entry), packed, &fault);
    bool taken =
        result == ATTEMPT_DONE && restore(packed, path_join(arena, draft, "entry"), entry, &fault);
    if (!taken && result != ATTEMPT_ABSENT)
        warn(share, progress,
             text_format(arena, "has no usable %s, so it is made here", path_name(entry)),
             fault.text);
    tree_discard(draft);
    return taken;
}
