#include "repository/beside.h"

#include "fetch/download.h"
#include "fetch/url.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <string.h>

// The OUT of a place that is OUT/VARIANT/TARGET; NULL for any other place.
static const char *out_of(const struct repository *repository, const char *place)
{
    struct arena *arena = repository->arena;
    if (!place)
        return NULL;
    if (!url_has_scheme(place))
        place = path_absolute(arena, place);
    size_t length = strlen(place) - text_ends(place, "/");
    const char *end = text_format(arena, "/%s/%s", repository->variant, repository->target);
    if (!text_ends(text_slice(arena, place, length), end))
        return NULL;
    return length == strlen(end) ? "/" : text_slice(arena, place, length - strlen(end));
}

static const char *place_in(const struct repository *repository, const char *out,
                            const char *variant)
{
    struct arena *arena = repository->arena;
    return out ? path_join(arena, path_join(arena, out, variant), repository->target) : NULL;
}

struct repository repository_beside(const struct repository *repository, const char *variant)
{
    struct arena *arena = repository->arena;
    const char *folder = place_in(repository, out_of(repository, repository->folder), variant);
    const char *in_here = folder ? path_below(folder, path_absolute(arena, ".")) : NULL;
    return (struct repository){.arena = arena,
                               .fetcher = repository->fetcher,
                               .variant = variant,
                               .target = repository->target,
                               .folder = folder,
                               .shown = in_here ? in_here : folder,
                               .scratch = repository->scratch};
}

static const char *earlier_out_of(const struct repository *repository)
{
    return repository->earlier_out ? repository->earlier_out
                                   : out_of(repository, repository->previous_place);
}

// Sets `previous_place` if the place has a record.
static bool try_previous(struct repository *beside, const char *place, struct error *error)
{
    const char *record = path_join(beside->arena, place, RECORD_NAME);
    if (url_has_scheme(place)) {
        const char *url = record, *downloads = repository_downloads(beside, error);
        if (!downloads)
            return false;
        record = path_join(beside->arena, downloads, RECORD_NAME);
        if (!download_file(beside->fetcher, url, record, error) && !beside->fetcher->absent)
            return false;
        error_clear(error);
    }
    beside->previous_place = path_exists(record) ? place : NULL;
    return true;
}

bool repository_read_beside(const struct repository *repository, const char *variant,
                            struct repository *beside, struct error *error)
{
    *beside = repository_beside(repository, variant);
    const char *previous_out = earlier_out_of(repository);
    if (previous_out && !try_previous(beside, place_in(repository, previous_out, variant), error))
        return false;
    return repository_read(beside, error);
}

static bool add_stacks_in(const struct repository *repository, const char *out, strings *variants,
                          struct error *error)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    strings names = out && !url_has_scheme(out) ? folder_names(scratch, out) : (strings){0};
    FOR_EACH (name, names) {
        const char *path = path_join(scratch, place_in(repository, out, *name), RECORD_NAME);
        struct record record;
        if (text_equal(*name, repository->variant))
            continue;
        if (!record_read(scratch, path, path, &record, error))
            return false;
        // A copy under another name, such as campus.old, is not what nodes use.
        if (text_equal(record.base, repository->variant) && text_equal(record.variant, *name))
            strings_add_once(repository->arena, variants, text_copy(repository->arena, *name));
    }
    return true;
}

bool repository_find_stacks_above(const struct repository *repository, strings *variants,
                                  struct error *error)
{
    return add_stacks_in(repository, out_of(repository, repository->folder), variants, error) &&
           add_stacks_in(repository, earlier_out_of(repository), variants, error);
}

// A shared lock needs no right to write, so another team may own the base's folder.
bool repository_hold_base(const struct repository *repository, const char *base,
                          struct repository_lock *lock, struct error *error)
{
    *lock = (struct repository_lock){.fd = -1};
    struct repository beside = base ? repository_beside(repository, base) : (struct repository){0};
    if (!beside.folder || !path_exists(beside.folder))
        return true;
    lock->path = path_join(repository->arena, beside.folder, ".lock");
    lock->fd = open(lock->path, O_RDONLY | O_CLOEXEC);
    if (lock->fd < 0)
        return repository_lock(&beside, lock, error);
    struct flock whole = {.l_type = F_RDLCK};
    return fcntl(lock->fd, F_SETLKW, &whole) == 0 ||
           error_errno(error, "cannot lock %s", lock->path);
}
