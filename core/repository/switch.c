#include "repository/switch.h"

#include "repository/file_tree.h"
#include "repository/index.h"
#include "repository/signing.h"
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
           index_is_intact(repository->arena, repository->folder, &repository->own.record);
}

bool switch_is_needed(const struct publication *publication)
{
    struct repository *repository = publication->repository;
    if (publication_is_new(publication) || publication->incoming.count ||
        repository->record != &repository->own.record)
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

// With a new key the older RPMs are signed too, or nodes could not go back to them.
static void add_rpms_to_sign_again(struct publication *publication)
{
    const struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    struct map incoming = {0};
    FOR_EACH (file, publication->incoming)
        map_put(arena, &incoming, file->place, file->place);
    strings places = record_kept_files(arena, &publication->record);
    FOR_EACH (place, places)
        if (text_ends(*place, ".rpm") && !map_get(&incoming, *place))
            PUSH(arena, publication->incoming,
                 {.from = path_join(arena, repository->folder, *place), .place = *place});
}

// From the place of each file that the record keeps to its entry.
static struct map entries_by_place(struct arena *arena, const struct record *record)
{
    struct map entries = {0};
    FOR_EACH (entry, record->packages) {
        FOR_EACH (file, entry->files)
            map_put(arena, &entries, record_place(arena, *file), entry);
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
        // The index has each RPM's time, which a download loses.
        const struct timespec times[] = {{.tv_sec = entry->date}, {.tv_sec = entry->date}};
        if (entry->date && utimensat(AT_FDCWD, copy, times, 0) != 0)
            return error_errno(error, "cannot set the time of %s", copy);
        if (signer && text_ends(copy, ".rpm") && !text_equal(signer, file->signer))
            PUSH(arena, unsigned_rpms, copy);
        PUSH(arena, places, file->place);
    }
    if (signer && !signing_sign_rpms(arena, signer, unsigned_rpms, error))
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

// The other metadata files are named by their checksums, so the old index stays whole until the
// last rename. The record goes first: after a crash between the two, the next run mends the index.
static bool switch_index(const struct repository *repository, struct record *record,
                         const char *tmp, struct error *error)
{
    struct arena *arena = repository->arena;
    const char *index = path_join(arena, tmp, INDEX_PLACE);
    record->index_digest = hash_file(arena, index, error);
    if (!record->index_digest ||
        (record->signer && !signing_sign_file(arena, record->signer, index, error)))
        return false;
    record->metadata = (strings){0};
    strings names = folder_names(arena, path_parent(arena, index));
    FOR_EACH (name, names) {
        const char *place = path_join(arena, "repodata", *name);
        if (text_equal(place, INDEX_PLACE))
            continue;
        PUSH(arena, record->metadata, *name);
        if (!move_in(repository, path_join(arena, tmp, place), place, error))
            return false;
    }
    return record_write(record, path_join(arena, repository->folder, RECORD_NAME), error) &&
           move_in(repository, index, INDEX_PLACE, error);
}

// The places of the RPMs and details that this switch, or a killed one, may add or remove.
static strings places_at_stake(const struct publication *publication, const char *journal)
{
    struct arena *arena = publication->repository->arena;
    strings places = record_kept_files(arena, &publication->repository->own.record);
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
    struct map kept = entries_by_place(repository->arena, record);
    FOR_EACH (place, places)
        if (!map_get(&kept, *place))
            unlink(path_join(repository->arena, repository->folder, *place));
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
    FOR_EACH (entry, record->packages)
        if (!entry->revision)
            entry->revision = record->revision;
    PUSH(publication->repository->arena, record->publications,
         {record_now_ms(), recipes, publication->added, publication->dropped});
}

// createrepo_c may reuse the present index, unless an RPM in it is about to be replaced.
static bool can_update_index(const struct publication *publication)
{
    FOR_EACH (file, publication->incoming)
        if (map_get(&publication->repository->own.files, file->place))
            return false;
    return has_sound_index(publication->repository);
}

bool switch_repository(struct publication *publication, strings recipes, struct error *error)
{
    const struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    struct record *record = &publication->record;
    if (publication_is_new(publication))
        number_publication(publication, recipes);
    if (!text_equal(record->signer, repository->own.record.signer))
        add_rpms_to_sign_again(publication);
    file_tree_remember_folders(arena, record);
    forget_unneeded_details(arena, record);
    bool update = can_update_index(publication);
    const char *tmp = tmp_folder(repository);
    const char *journal = path_join(arena, tmp, "places");
    strings places = places_at_stake(publication, journal);
    bool was_sound = has_sound_index(repository) || !repository->own.record.format;
    bool prepared = tree_remove(tmp, error) && folder_create(tmp, error) &&
                    file_write(journal, strings_join(arena, places, "\n"), error) &&
                    copy_incoming(publication, tmp, error) &&
                    save_details(publication, tmp, error) &&
                    index_write(arena, repository->folder, tmp, record, update, error);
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
