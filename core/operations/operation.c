#include "operations/operation.h"

#include "repository/gate/gate.h"
#include "repository/index.h"
#include "repository/switch.h"
#include "repository/updateinfo.h"
#include "util/json.h"

#include <string.h>

bool operation_lock(struct operation *operation, struct error *error)
{
    const struct repository *repository = &operation->repository;
    if (!repository->folder)
        return error_set(error, ERROR_INPUT, "%s is a URL, and only a folder can be changed",
                         repository->shown);
    if (operation->options->dry_run || repository_lock(repository, &operation->lock, error))
        return true;
    return error_set(error, error->kind,
                     "%s\nThis user must be able to write %s, its folders and its .lock",
                     error->text, repository->shown);
}

bool operation_begin(struct operation *operation, struct error *error)
{
    if (!repository_read(&operation->repository, error))
        return false;
    operation->publication = publication_begin(&operation->repository);
    return true;
}

static const struct signing_key *find_key(const struct operation *operation, const char *name,
                                          const char *shown, struct error *error)
{
    struct arena *arena = operation->repository.arena;
    const char *target = operation->repository.target;
    const struct signing_request request = {.name = name,
                                            .shown = shown,
                                            .passphrase_file = operation->options->passphrase_file,
                                            .dist =
                                                text_slice(arena, target, strcspn(target, "-"))};
    return signing_find_key(arena, &request, error);
}

const struct signing_key *operation_find_key(const struct operation *operation, struct error *error)
{
    const char *name = operation->options->key;
    return find_key(operation, name, text_format(operation->repository.arena, "--key %s", name),
                    error);
}

bool operation_use_key(struct operation *operation, struct error *error)
{
    const struct repository *repository = &operation->repository;
    if (!operation->options->key)
        return true;
    const struct signing_key *key = operation_find_key(operation, error);
    if (!key)
        return false;
    const char *signer = repository->record->signer;
    if (signer && !text_equal(signer, key->fingerprint))
        return error_set(error, ERROR_INPUT,
                         "--key %s: %s is signed with another key, %s; give that key, or first "
                         "change the key with `hpcbuild sign`",
                         operation->options->key, repository->shown, signer);
    publication_set_key(&operation->publication, key);
    return true;
}

bool operation_settle(struct operation *operation, strings published, struct error *error)
{
    struct repository *repository = &operation->repository;
    struct publication *publication = &operation->publication;
    if (!repository_load_current(repository, error))
        return false;
    publication_settle(publication, published, 0);
    operation->changes = switch_is_needed(publication);
    if (!operation->changes || publication->key || !repository_is_signed_elsewhere(repository))
        return true;
    return error_set(
        error, ERROR_FAILED,
        "someone else has signed the index of %s, and a new index would not match that "
        "signature\nWay out: add --key KEY; or delete " INDEX_SIGNATURE_PLACE ", and "
        "have the repository signed again afterwards",
        repository->shown);
}

static bool keeps_its_index(const struct operation *operation)
{
    const struct repository *repository = &operation->repository;
    const struct publication *publication = &operation->publication;
    struct arena *arena = repository->arena;
    const char *before = strings_join(arena, record_files(arena, repository->record), "\n");
    const char *after = strings_join(arena, record_files(arena, &publication->record), "\n");
    return text_equal(before, after) && !publication->added.count && !publication->dropped.count &&
           !updateinfo_differs(repository->record, &publication->record) &&
           index_is_intact(arena, repository->folder, repository->record);
}

bool operation_keep_signed(struct operation *operation, struct error *error)
{
    struct repository *repository = &operation->repository;
    struct publication *publication = &operation->publication;
    const char *signer = publication->record.signer;
    if (!operation->changes || !signer || publication->key || publication->index_lender ||
        operation->options->dry_run)
        return true;
    if (keeps_its_index(operation)) {
        publication->index_lender = repository;
        return true;
    }
    const char *shown =
        text_format(repository->arena, "the new index of %s must be signed with its key %s",
                    repository->shown, signer);
    publication->key = find_key(operation, signer, shown, error);
    return publication->key;
}

static bool write_publication(struct operation *operation, struct error *error)
{
    struct publication *publication = &operation->publication;
    bool written = operation->changes ? switch_repository(publication, operation->recipes, error)
                                      : switch_note_advisories(publication, error);
    return written && switch_write_extras(publication, operation->changes, error);
}

bool operation_switch(struct operation *operation, struct error *error)
{
    if (!operation->options->dry_run && !write_publication(operation, error))
        return false;
    gate_report_show(&operation->report, operation->publication.notes,
                     operation->repository.fetcher->progress);
    return true;
}

// The current packages stay as they are. So a lost RPM is the only fault that the gate could newly
// find.
static bool check_none_is_lost(const struct operation *operation, struct error *error)
{
    FOR_EACH (entry, operation->publication.record.packages)
        FOR_EACH (rpm, entry->rpms)
            if (entry->current && !strings_have(entry->files, rpm->file))
                return error_set(
                    error, ERROR_FAILED,
                    "%s stays as it was, since its current %s is lost or damaged\n"
                    "Way out: put it back with `hpcbuild rpm` or `promote`, or from a copy",
                    operation->repository.shown, rpm->file);
    return true;
}

bool operation_finish(struct operation *operation, struct error *error)
{
    return check_none_is_lost(operation, error) &&
           operation_settle(operation, (strings){0}, error) &&
           operation_keep_signed(operation, error) && operation_switch(operation, error);
}

void operation_close(struct operation *operation, bool succeeded)
{
    if (operation->lock.path)
        repository_unlock(&operation->lock, succeeded);
    repository_close(&operation->repository);
}

json_t *operation_json(const struct operation *operation)
{
    const struct record *record = &operation->publication.record;
    return json_pack("{ss sb si ss? ss?}", "repository", operation->repository.folder, "changed",
                     operation->changes, "publication", (int)record->publications.count, "signer",
                     record->signer, "distro_sync", operation->report.distro_sync);
}
