#include "repository/switch.h"

#include "repository/file_tree.h"
#include "repository/index.h"
#include "repository/joint_replace.h"
#include "repository/repo_file.h"
#include "repository/sbom.h"
#include "rpm/rpm_body.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// Files are prepared in this folder. If the folder exists when a run starts, an earlier run was
// killed during its switch.
static const char *tmp_folder(const struct repository *repository)
{
    return path_join(repository->arena, repository->folder, ".draft");
}

bool repository_is_signed_elsewhere(struct repository *repository)
{
    return repository->record->format && !repository->record->signer &&
           repository_find_extra(repository, INDEX_SIGNATURE_PLACE);
}

static bool has_sound_index(const struct repository *repository)
{
    return !path_exists(tmp_folder(repository)) &&
           !joint_replace_is_unfinished(repository->folder) &&
           index_is_intact(repository->arena, repository->folder, &repository->own.record);
}

bool switch_is_needed(const struct publication *publication)
{
    struct repository *repository = publication->repository;
    if (publication_is_new(publication) || publication->incoming.count ||
        repository->record != &repository->own.record ||
        !text_equal(publication->record.base, repository->record->base) ||
        publication->record.superseded_folders.count !=
            repository->record->superseded_folders.count)
        return true;
    if (repository_is_signed_elsewhere(repository))
        return false;
    return repository->record->format < 2 || !has_sound_index(repository);
}

// A web server must be able to read the file, whatever the umask or the store's modes.
static bool move_in(const struct repository *repository, const char *prepared, const char *place,
                    struct error *error)
{
    const char *path = path_join(repository->arena, repository->folder, place);
    if (chmod(prepared, 0644) != 0)
        return error_errno(error, "cannot write %s", path);
    return repository_make_folder(path_parent(repository->arena, path), error) &&
           file_rename(prepared, path, error);
}

// From the place of each file that the record keeps to its entry.
static struct map entries_by_place(struct arena *arena, const struct record *record)
{
    struct map entries = {0};
    FOR_EACH (entry, record->packages) {
        FOR_EACH (file, entry->files)
            map_put(arena, &entries, record_rpm_place(arena, record, *file), entry);
        if (entry->details_digest)
            map_put(arena, &entries, entry_details_place(arena, entry), entry);
    }
    return entries;
}

static bool copy_incoming(const struct publication *publication, const char *tmp,
                          struct error *error)
{
    const struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    const char *signer = publication->record.signer;
    struct map entries = entries_by_place(arena, &publication->record);
    strings places = {0}, unsigned_rpms = {0};
    FOR_EACH (file, publication->incoming) {
        const struct record_entry *entry = map_get(&entries, file->place);
        if (!entry)
            continue; // --keep or --drop has taken the file out of the record
        const char *copy = path_join(arena, tmp, path_name(file->place));
        if (!file_copy_scratch(file->from, copy, error))
            return false;
        // The index has each RPM's time, which a download loses. A lender's RPMs keep theirs.
        const struct timespec times[] = {{.tv_sec = entry->date}, {.tv_sec = entry->date}};
        if (entry->date && !publication->index_lender && utimensat(AT_FDCWD, copy, times, 0) != 0)
            return error_errno(error, "cannot set the time of %s", copy);
        if (publication->key && text_ends(copy, ".rpm") &&
            !(text_equal(signer, file->signer) && rpm_has_signature(copy)))
            PUSH(arena, unsigned_rpms, copy);
        PUSH(arena, places, file->place);
    }
    if (unsigned_rpms.count && !signing_sign_rpms(arena, publication->key, unsigned_rpms, error))
        return false;
    FOR_EACH (place, places)
        if (!move_in(repository, path_join(arena, tmp, path_name(*place)), *place, error))
            return false;
    return true;
}

// A deleted release keeps its details only while the gate needs them.
static void forget_unneeded_details(struct arena *arena, struct record *record)
{
    entry_list for_gate = record_entries_for_gate(arena, record);
    FOR_EACH (entry, record->packages) {
        bool needed = entry->files.count;
        FOR_EACH (other, for_gate)
            needed |= *other == entry;
        if (!needed) {
            entry->details_digest = NULL;
            entry->details->unsaved = false;
        }
    }
}

static bool save_details(struct publication *publication, const char *tmp, struct error *error)
{
    struct arena *arena = publication->repository->arena;
    FOR_EACH (entry, publication->record.packages) {
        if (!entry->details->unsaved)
            continue;
        const char *place = entry_details_place(arena, entry);
        const char *prepared = path_join(arena, tmp, path_name(place));
        if (!details_write(entry->details, prepared, error))
            return false;
        entry->details_digest = hash_file(arena, prepared, error);
        if (!entry->details_digest || !move_in(publication->repository, prepared, place, error))
            return false;
    }
    return true;
}

static const char *public_key_place(const struct repository *repository)
{
    return text_format(repository->arena, "%s.asc", repository->variant);
}

// The files of a signed repository that must agree with each other at every moment.
static strings signed_places(const struct repository *repository)
{
    strings places = {0};
    STRINGS_ADD(repository->arena, &places, public_key_place(repository), RECORD_NAME,
                INDEX_SIGNATURE_PLACE, INDEX_PLACE);
    return places;
}

// The index is copied last. If it still matches the lender's record, then the lender has not
// switched meanwhile, and the copied signature fits the index.
static bool borrow_index(struct repository *lender, const char *tmp, struct error *error)
{
    struct arena *arena = lender->arena;
    strings places = {0};
    FOR_EACH (name, lender->record->metadata)
        if (!text_equal(*name, path_name(INDEX_SIGNATURE_PLACE)))
            PUSH(arena, places, path_join(arena, "repodata", *name));
    STRINGS_ADD(arena, &places, public_key_place(lender), INDEX_SIGNATURE_PLACE, INDEX_PLACE);
    FOR_EACH (place, places) {
        const char *path = repository_find_extra(lender, *place);
        if (!path)
            return error_set(error, ERROR_FAILED,
                             "%s has lost %s; add --key, or run `hpcbuild sign` on it",
                             lender->shown, *place);
        if (!file_copy_scratch(path, path_join(arena, tmp, *place), error))
            return false;
    }
    return index_is_intact(arena, tmp,
                           &(struct record){.index_digest = lender->record->index_digest}) ||
           error_set(error, ERROR_FAILED,
                     "the index of %s is not the one that its record names; run the command again, "
                     "or add --key",
                     lender->shown);
}

static bool prepare_index(const struct publication *publication, const char *tmp, bool update,
                          struct error *error)
{
    const struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    if (publication->index_lender)
        return borrow_index(publication->index_lender, tmp, error);
    if (!index_write(arena, repository->folder, tmp, &publication->record, update, error))
        return false;
    const char *public_key = path_join(arena, tmp, public_key_place(repository));
    return !publication->key ||
           (signing_sign_file(arena, publication->key, path_join(arena, tmp, INDEX_PLACE), error) &&
            signing_export(arena, publication->key, public_key, error));
}

// The other metadata files are named by their checksums, so the old index stays whole until the
// last rename.
static bool switch_index(const struct repository *repository, struct record *record,
                         const char *tmp, struct error *error)
{
    struct arena *arena = repository->arena;
    const char *index = path_join(arena, tmp, INDEX_PLACE);
    record->index_digest = hash_file(arena, index, error);
    if (!record->index_digest)
        return false;
    record->metadata = (strings){0};
    strings names = folder_names(arena, path_parent(arena, index));
    FOR_EACH (name, names) {
        const char *place = path_join(arena, "repodata", *name);
        if (text_equal(place, INDEX_PLACE))
            continue;
        PUSH(arena, record->metadata, *name);
        if (!text_equal(place, INDEX_SIGNATURE_PLACE) &&
            !move_in(repository, path_join(arena, tmp, place), place, error))
            return false;
    }
    if (record->signer)
        return record_write(record, path_join(arena, tmp, RECORD_NAME), error) &&
               joint_replace(repository->folder, tmp, signed_places(repository), error);
    // The record goes first: after a crash between the two, the next run mends the index.
    return record_write(record, path_join(arena, repository->folder, RECORD_NAME), error) &&
           move_in(repository, index, INDEX_PLACE, error);
}

// The places of the RPMs and details that this switch, or a killed one, may add or remove.
static strings places_at_stake(const struct publication *publication, const char *journal)
{
    struct arena *arena = publication->repository->arena;
    const struct record *own = &publication->repository->own.record;
    strings places = record_kept_files(arena, own);
    strings_add_all(arena, &places, record_superseded_files(arena, own));
    FOR_EACH (file, publication->incoming)
        PUSH(arena, places, file->place);
    FOR_EACH (entry, publication->record.packages)
        if (entry->details->unsaved)
            PUSH(arena, places, entry_details_place(arena, entry));
    AUTO_ERROR struct error absent = {0};
    const char *text = file_read(arena, journal, NULL, &absent);
    strings of_killed_run = text_split(arena, text ? text : "", "\n");
    FOR_EACH (place, of_killed_run)
        if (**place != '/' && !strstr(*place, "../"))
            PUSH(arena, places, *place);
    return places;
}

static void remove_unlisted(const struct repository *repository, const struct record *record,
                            strings places)
{
    struct arena *arena = repository->arena;
    struct map kept = entries_by_place(arena, record);
    strings superseded = record_superseded_files(arena, record);
    FOR_EACH (place, superseded)
        map_put(arena, &kept, *place, *place);
    FOR_EACH (place, places) {
        if (map_get(&kept, *place))
            continue;
        unlink(path_join(arena, repository->folder, *place));
        // rmdir fails on a folder that still holds anything.
        for (const char *folder = *place; strchr(folder, '/');) {
            folder = path_parent(arena, folder);
            rmdir(path_join(arena, repository->folder, folder));
        }
    }
}

// The last index's files stay, for a node that is halfway through reading them.
static void remove_old_metadata(const struct repository *repository, const struct record *record)
{
    struct arena *arena = repository->arena;
    const struct record *before = &repository->own.record;
    const char *repodata = path_join(arena, repository->folder, "repodata");
    strings names = folder_names(arena, repodata);
    FOR_EACH (name, names)
        if (text_ends(*name, ".xml.gz") && !strings_have(record->metadata, *name) &&
            !strings_have(before->metadata, *name))
            unlink(path_join(arena, repodata, *name));
}

static void number_publication(struct publication *publication, strings recipes)
{
    struct record *record = &publication->record;
    // Clients take the revision for a time, so it must rise. The clock would make two runs differ.
    record->revision++;
    FOR_EACH (entry, record->packages)
        if (!entry->revision && entry->date > record->revision)
            record->revision = entry->date;
    if (publication->index_lender)
        record->revision = publication->index_lender->record->revision;
    FOR_EACH (entry, record->packages)
        if (!entry->revision)
            entry->revision = record->revision;
    PUSH(publication->repository->arena, record->publications,
         {record_now_ms(), recipes, publication->added, publication->dropped, publication->action});
}

// createrepo_c may reuse the present index, unless an RPM in it is about to be replaced.
static bool can_update_index(const struct publication *publication)
{
    if (!text_equal(publication->record.rpm_folder, publication->repository->own.record.rpm_folder))
        return false;
    FOR_EACH (file, publication->incoming)
        if (map_get(&publication->repository->own.files, file->place))
            return false;
    return has_sound_index(publication->repository);
}

// Nodes that have the last index go on reading the RPMs at their old places.
static void note_superseded_folder(struct publication *publication)
{
    const struct record *own = &publication->repository->own.record;
    struct record *record = &publication->record;
    if (own->packages.count && !text_equal(own->rpm_folder, record->rpm_folder))
        strings_add_once(publication->repository->arena, &record->superseded_folders,
                         own->rpm_folder ? own->rpm_folder : ".");
}

bool switch_repository(struct publication *publication, strings recipes, struct error *error)
{
    const struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    struct record *record = &publication->record;
    if (publication_is_new(publication))
        number_publication(publication, recipes);
    note_superseded_folder(publication);
    file_tree_remember_folders(arena, record);
    forget_unneeded_details(arena, record);
    if (!joint_replace_finish(repository->folder, signed_places(repository), error))
        return false;
    bool update = can_update_index(publication);
    const char *tmp = tmp_folder(repository);
    const char *journal = path_join(arena, tmp, "places");
    strings places = places_at_stake(publication, journal);
    bool was_sound = has_sound_index(repository) || !repository->own.record.format;
    bool prepared = tree_remove(tmp, error) && repository_make_folder(tmp, error) &&
                    file_write(journal, strings_join(arena, places, "\n"), error) &&
                    copy_incoming(publication, tmp, error) &&
                    save_details(publication, tmp, error) &&
                    prepare_index(publication, tmp, update, error);
    bool switched = prepared && switch_index(repository, record, tmp, error);
    if (switched) {
        remove_unlisted(repository, record, places);
        remove_old_metadata(repository, record);
    } else if (!prepared && was_sound) {
        // The index lists only the old record's files, so the rest can go. That frees a full disk.
        remove_unlisted(repository, &repository->own.record, places);
    }
    tree_discard(tmp);
    return switched;
}

static bool write_sbom(const struct publication *publication, const char *path, struct error *error)
{
    FOR_EACH (entry, publication->record.packages)
        if (entry->current && !repository_load_details(publication->repository, entry, error))
            return false;
    return sbom_write(publication->repository->arena, &publication->record, path, error);
}

// A run that is killed while it writes a file leaves that file under its temporary name.
static void remove_half_written_files(const struct repository *repository)
{
    strings names = folder_names(repository->arena, repository->folder);
    FOR_EACH (name, names)
        if (text_starts(*name, ".draft-"))
            unlink(path_join(repository->arena, repository->folder, *name));
}

bool switch_write_extras(const struct publication *publication, bool switched, struct error *error)
{
    struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    const char *public_key = path_join(arena, repository->folder, public_key_place(repository));
    const char *sbom =
        text_format(arena, "%s/%s.cdx.json", repository->folder, repository->variant);
    remove_half_written_files(repository);
    // The key may have got a later expiry date since the last switch.
    if (publication->key && !switched &&
        !signing_export(arena, publication->key, public_key, error))
        return false;
    if ((switched || !sbom_is_of(&publication->record, sbom)) &&
        !write_sbom(publication, sbom, error))
        return false;
    if (!repo_file_write(repository, &publication->record, error))
        return false;
    if (switched)
        repo_file_renew_above(repository);
    return true;
}

bool switch_note_advisories(const struct publication *publication, struct error *error)
{
    const struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    const struct record *before = repository->record, *after = &publication->record;
    return record_has_same_advisories(before, after) || before->format < 2 ||
           record_write(after, path_join(arena, repository->folder, RECORD_NAME), error);
}
