#include "operations/repository_place.h"

#include "fetch/download.h"
#include "fetch/url.h"
#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct repository place_repository(struct runtime *runtime, const char *place)
{
    struct arena *arena = runtime->arena;
    const char *scratch = getenv("TMPDIR");
    bool is_url = url_has_scheme(place);
    return (struct repository){.arena = arena,
                               .fetcher = &runtime->fetcher,
                               .folder = is_url ? NULL : path_absolute(arena, place),
                               .previous_place = is_url ? place : NULL,
                               .shown = is_url ? url_shown(arena, place) : place,
                               .scratch = scratch && *scratch ? scratch : "/tmp"};
}

static bool has_record(struct arena *arena, const char *folder)
{
    return path_exists(path_join(arena, folder, RECORD_NAME));
}

static strings repositories_directly_in(struct arena *arena, const char *folder)
{
    strings found = {0}, names = folder_names(arena, folder);
    FOR_EACH (name, names)
        if (**name != '.' && has_record(arena, path_join(arena, folder, *name)))
            PUSH(arena, found, *name);
    return found;
}

strings place_repositories_in(struct arena *arena, const char *out)
{
    strings found = {0},
            variants = has_record(arena, out) ? (strings){0} : folder_names(arena, out);
    FOR_EACH (variant, variants) {
        strings targets = repositories_directly_in(arena, path_join(arena, out, *variant));
        FOR_EACH (target, targets)
            PUSH(arena, found, path_join(arena, *variant, *target));
    }
    return found;
}

bool place_check_not_a_variant(struct arena *arena, const char *place, struct error *error)
{
    const char *folder = path_absolute(arena, place);
    strings targets = repositories_directly_in(arena, folder);
    FOR_EACH (target, targets)
        if (path_exists(text_format(arena, "%s/%s/%s.repo", folder, *target, path_name(folder))))
            return error_set(error, ERROR_INPUT,
                             "%s is a variant's folder, which no node reads; name a repository "
                             "such as %s, or the --out folder %s",
                             place, path_join(arena, place, *target), path_parent(arena, folder));
    return true;
}

static bool check_url(struct repository *repository, struct error *error)
{
    struct arena *arena = repository->arena;
    const char *downloads = repository_downloads(repository, error);
    if (!downloads)
        return false;
    const char *url = path_join(arena, repository->previous_place, RECORD_NAME);
    if (download_file(repository->fetcher, url, path_join(arena, downloads, RECORD_NAME), error))
        return true;
    return repository->fetcher->absent &&
           error_set(error, ERROR_INPUT,
                     "%s has no " RECORD_NAME "; give the address of a VARIANT/DIST-ARCH folder",
                     repository->shown);
}

bool place_check(struct repository *repository, struct error *error)
{
    struct arena *arena = repository->arena;
    if (!repository->folder)
        return check_url(repository, error);
    if (access(path_join(arena, repository->folder, RECORD_NAME), R_OK) == 0)
        return true;
    if (errno == EACCES)
        return error_errno(error, "cannot read %s/" RECORD_NAME, repository->shown);
    strings below = repositories_directly_in(arena, repository->folder);
    strings_add_all(arena, &below, place_repositories_in(arena, repository->folder));
    FOR_EACH (place, below)
        *place = path_join(arena, repository->shown, *place);
    return error_set(
        error, ERROR_INPUT, "%s is not a repository, since it has no " RECORD_NAME "; name %s",
        repository->shown,
        below.count ? strings_join(arena, below, " or ")
                    : "a VARIANT/DIST-ARCH folder that `hpcbuild rpm` or `promote` made");
}

bool place_read(struct repository *repository, struct error *error)
{
    return place_check(repository, error) && repository_read(repository, error);
}
