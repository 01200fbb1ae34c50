#include "operations/prune.h"

#include "repository/switch.h"
#include "util/path.h"

#include <stdint.h>
#include <sys/stat.h>

// The publication that nodes had `age` seconds ago. Format 1 has no times, so such a publication
// counts as made as late as it can have been.
static size_t in_use_at(const struct repository *repository, double age)
{
    const struct record *record = repository->record;
    double then_ms = (double)record_now_ms() - age * 1000;
    struct stat status;
    const char *path = path_join(repository->arena, repository->folder, RECORD_NAME);
    long long made_ms = stat(path, &status) == 0 ? status.st_mtime * 1000LL : record_now_ms();
    size_t number = record->publications.count;
    for (; number > 1; number--) {
        long long recorded_ms = record->publications.items[number - 1].time_ms;
        made_ms = recorded_ms ? recorded_ms : made_ms;
        if ((double)made_ms <= then_ms)
            break;
    }
    return number;
}

static size_t oldest_kept(const struct operation *operation)
{
    const struct operation_options *options = operation->options;
    size_t by_count =
        options->keep ? publication_oldest_kept(&operation->publication, options->keep) : SIZE_MAX;
    size_t by_age =
        options->max_age >= 0 ? in_use_at(&operation->repository, options->max_age) : SIZE_MAX;
    return by_count < by_age ? by_count : by_age;
}

static void list_deleted(const struct repository *repository, entry_list releases,
                         struct pruned *pruned)
{
    struct arena *arena = repository->arena;
    strings places = record_superseded_files(arena, repository->record);
    FOR_EACH (release, releases)
        FOR_EACH (rpm, (*release)->rpms)
            PUSH(arena, places, record_rpm_place(arena, repository->record, rpm->file));
    strings_sort(&places);
    FOR_EACH (place, places) {
        struct stat status;
        if (stat(path_join(arena, repository->folder, *place), &status) != 0)
            continue;
        PUSH(arena, pruned->files, *place);
        pruned->bytes += status.st_size;
    }
}

static bool prune(struct operation *operation, struct pruned *pruned, struct error *error)
{
    const struct repository *repository = &operation->repository;
    struct publication *publication = &operation->publication;
    if (operation->options->key && !repository->record->signer &&
        !repository_is_signed_elsewhere(&operation->repository))
        return error_set(error, ERROR_INPUT,
                         "--key: %s is not signed; leave out --key, or first run `hpcbuild sign`",
                         repository->shown);
    if (!operation_use_key(operation, error) || !publication_find_files(publication, true, error))
        return false;
    pruned->oldest_kept = oldest_kept(operation);
    list_deleted(repository, publication_prune(publication, pruned->oldest_kept), pruned);
    publication->action = text_format(
        repository->arena, "pruned, keeping publication %zu and later", pruned->oldest_kept);
    return operation_finish(operation, error);
}

bool prune_repository(struct operation *operation, struct pruned *pruned, struct error *error)
{
    bool done = place_check(&operation->repository, error) && operation_lock(operation, error) &&
                operation_begin(operation, error) && prune(operation, pruned, error);
    operation_close(operation, done);
    return done;
}
