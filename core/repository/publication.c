#include "repository/publication.h"

#include "repository/relation_queries.h"
#include "repository/updateinfo.h"
#include "rpm/rpm_body.h"
#include "util/path.h"

struct publication publication_begin(struct repository *repository)
{
    struct arena *arena = repository->arena;
    struct publication publication = {.repository = repository, .record = *repository->record};
    struct record *record = &publication.record;
    record->variant = repository->variant;
    record->target = repository->target;
    UNSHARE(arena, record->packages);
    UNSHARE(arena, record->publications);
    UNSHARE(arena, record->folders);
    // Such copies are never brought from --previous.
    record->superseded_folders = repository->own.record.superseded_folders;
    UNSHARE(arena, record->superseded_folders);
    return publication;
}

static bool is_in_folder(const struct publication *publication, const char *path, const char *place)
{
    const struct repository *repository = publication->repository;
    return text_equal(path_below(path, repository->folder), place);
}

void publication_set_key(struct publication *publication, const struct signing_key *key)
{
    const struct repository *repository = publication->repository;
    const struct record *own = &repository->own.record;
    struct record *record = &publication->record;
    const char *signer = key ? key->fingerprint : NULL;
    bool changes = record->packages.count && !text_equal(signer, record->signer);
    // hpcbuild 0.2.0 signed in place, so --previous may have other bytes at the same places.
    bool collides = own->packages.count && !text_equal(signer, own->signer) &&
                    text_equal(own->rpm_folder, record->rpm_folder);
    publication->key = key;
    record->signer = signer;
    if (key && (changes || collides))
        record->rpm_folder = text_format(repository->arena, "signed-%zu-%s",
                                         record->publications.count + 1, signing_short_id(signer));
}

static void bring(struct publication *publication, const char *path, const char *place)
{
    const struct repository *repository = publication->repository;
    bool is_own = path_below(path, repository->folder);
    const struct repository_copy *copy = is_own ? &repository->own : &repository->previous;
    PUSH(repository->arena, publication->incoming, {path, place, copy->record.signer});
}

static bool find_rpms(struct publication *publication, struct record_entry *entry, bool thorough,
                      struct error *error)
{
    struct arena *arena = publication->repository->arena;
    strings found = {0};
    FOR_EACH (rpm, entry->rpms) {
        const char *path = NULL, *place = record_rpm_place(arena, &publication->record, rpm->file);
        const char *present = record_rpm_place(arena, publication->repository->record, rpm->file);
        if (strings_have(entry->files, rpm->file) &&
            !repository_find_file(publication->repository, present, &path, error))
            return false;
        if (!path || !rpm->digest)
            continue;
        bool in_folder = is_in_folder(publication, path, place);
        if (entry->current && rpm_body_size(path) != rpm->size)
            continue;
        bool compare = !in_folder || (entry->current && thorough);
        if (compare && !text_equal(rpm_body_digest(arena, path), rpm->digest))
            continue;
        PUSH(arena, found, rpm->file);
        // A lost RPM may have been put back by hand, from an unsigned copy of the repository.
        if (!in_folder || (thorough && publication->key && !rpm_has_signature(path)))
            bring(publication, path, place);
    }
    FOR_EACH (file, entry->files)
        if (!entry->current && !strings_have(found, *file))
            PUSH(arena, publication->notes,
                 text_format(arena, "%s is lost or damaged, and leaves the repository", *file));
    entry->files = found;
    return true;
}

static bool find_details(struct publication *publication, struct record_entry *entry,
                         struct error *error)
{
    if (!entry->details_digest)
        return true;
    const char *path, *place = entry_details_place(publication->repository->arena, entry);
    if (!repository_find_file(publication->repository, place, &path, error))
        return false;
    if (!path)
        entry->details_digest = NULL;
    else if (!is_in_folder(publication, path, place))
        bring(publication, path, place);
    return true;
}

bool publication_find_files(struct publication *publication, bool thorough, struct error *error)
{
    FOR_EACH (entry, publication->record.packages)
        if (!find_rpms(publication, entry, thorough, error) ||
            !find_details(publication, entry, error))
            return false;
    return true;
}

static void bring_missing(struct publication *publication, struct record_entry *entry,
                          const char *folder)
{
    struct arena *arena = publication->repository->arena;
    strings all = {0};
    FOR_EACH (rpm, entry->rpms) {
        if (!strings_have(entry->files, rpm->file))
            PUSH(arena, publication->incoming,
                 {.from = path_join(arena, folder, rpm->file),
                  .place = record_rpm_place(arena, &publication->record, rpm->file)});
        PUSH(arena, all, rpm->file);
    }
    entry->files = all;
}

bool publication_restore(struct publication *publication, struct record_entry *entry,
                         const char *folder)
{
    struct arena *arena = publication->repository->arena;
    FOR_EACH (rpm, entry->rpms) {
        if (strings_have(entry->files, rpm->file))
            continue;
        const char *digest = rpm_body_digest(arena, path_join(arena, folder, rpm->file));
        if (!digest || !text_equal(digest, rpm->digest))
            return false;
    }
    bring_missing(publication, entry, folder);
    return true;
}

void publication_make_current(struct publication *publication, struct record_entry *entry)
{
    struct arena *arena = publication->repository->arena;
    struct record_entry *replaced = record_current(&publication->record, entry->name);
    if (replaced)
        replaced->current = false;
    entry->current = true;
    entry->withdrawn = false;
    PUSH(arena, publication->added, entry_id(arena, entry));
}

void publication_add(struct publication *publication, struct record_entry entry, const char *folder)
{
    struct record *record = &publication->record;
    bring_missing(publication, &entry, folder);
    PUSH(publication->repository->arena, record->packages, entry);
    publication_make_current(publication, &record->packages.items[record->packages.count - 1]);
}

static void delete_files(struct publication *publication, struct record_entry *entry)
{
    struct arena *arena = publication->repository->arena;
    if (entry->files.count)
        PUSH(arena, publication->notes,
             text_format(arena, "--drop deleted %s", entry_id(arena, entry)));
    entry->files = (strings){0};
}

void publication_retire(struct publication *publication, struct record_entry *entry)
{
    entry->current = false;
    PUSH(publication->repository->arena, publication->dropped, entry->name);
}

void publication_drop(struct publication *publication, const char *name)
{
    FOR_EACH (entry, publication->record.packages) {
        if (!text_equal(entry->name, name))
            continue;
        if (entry->current)
            publication_retire(publication, entry);
        delete_files(publication, entry);
    }
}

static bool takes_the_place_of(const struct record_entry *entry, const struct record_entry *other)
{
    FOR_EACH (rpm, entry->details->rpms)
        FOR_EACH (old, other->details->rpms)
            if (text_equal(old->header.name, other->name) &&
                package_obsoletes(&rpm->header, &old->header))
                return true;
    return false;
}

// After a rename, the new package obsoletes the old one, which dnf would then never install.
// A package that the run still publishes stays current, and the gate then refuses the run.
static void retire_obsoleted(struct publication *publication, strings published)
{
    struct arena *arena = publication->repository->arena;
    struct record *record = &publication->record;
    size_t first_new = publication->repository->record->packages.count;
    for (size_t i = first_new; i < record->packages.count; i++) {
        const struct record_entry *entry = &record->packages.items[i];
        if (!entry->current)
            continue;
        for (size_t j = 0; j < first_new; j++) {
            struct record_entry *old = &record->packages.items[j];
            if (!old->current || strings_have(published, old->name) ||
                !takes_the_place_of(entry, old))
                continue;
            publication_retire(publication, old);
            PUSH(arena, publication->notes,
                 text_format(arena, "%s takes the place of %s", entry->name, old->name));
        }
    }
}

static void withdraw(struct publication *publication, struct record_entry *entry)
{
    struct arena *arena = publication->repository->arena;
    if (!entry->withdrawn && entry->files.count)
        PUSH(arena, publication->notes,
             text_format(arena, "%s is withdrawn from the index", entry_id(arena, entry)));
    entry->withdrawn = true;
}

// A subpackage may go and come back. The releases in between obsolete its older RPMs, and asked
// for the subpackage, dnf would install such a release instead. So those older RPMs must leave.
static void withdraw_before_gaps(struct publication *publication,
                                 const struct record_entry *current)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const struct record *record = &publication->record;
    strings wanted = entry_rpm_names(arena, current), gaps = {0};
    for (size_t i = record->packages.count; i-- > 0;) {
        struct record_entry *entry = &record->packages.items[i];
        if (entry->withdrawn || !entry->files.count || !text_equal(entry->name, current->name))
            continue;
        strings names = entry_rpm_names(arena, entry);
        FOR_EACH (name, wanted)
            if (!strings_have(names, *name))
                strings_add_once(arena, &gaps, *name);
            else if (strings_have(gaps, *name) && !entry->current)
                withdraw(publication, entry);
    }
}

static void withdraw_rivals(struct publication *publication)
{
    struct arena *arena = publication->repository->arena;
    struct map currents = {0};
    FOR_EACH (entry, publication->record.packages)
        if (entry->current)
            map_put(arena, &currents, entry->name, entry);
    FOR_EACH (entry, publication->record.packages) {
        const struct record_entry *current = map_get(&currents, entry->name);
        if (!current || entry_compare(entry, current) > 0)
            withdraw(publication, entry);
    }
    if (publication->added.count || publication->repository->record->format == 1)
        FOR_EACH (entry, publication->record.packages)
            if (entry->current)
                withdraw_before_gaps(publication, entry);
}

static bool changes_packages(const struct record_publication *publication)
{
    return publication->added.count || publication->dropped.count;
}

size_t publication_oldest_kept(const struct publication *publication, int count)
{
    const struct record *record = &publication->record;
    size_t position = record->publications.count;
    count -= publication->added.count || publication->dropped.count;
    while (position > 0 && count > 0)
        count -= changes_packages(&record->publications.items[--position]);
    return position + 1;
}

entry_list publication_prune(struct publication *publication, size_t oldest)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct record *record = &publication->record;
    struct map kept = {0};
    if (oldest <= record->publications.count) {
        entry_list state = record_state_at(arena, record, oldest);
        FOR_EACH (entry, state)
            map_put(arena, &kept, entry_id(arena, *entry), *entry);
    }
    for (size_t i = oldest; i < record->publications.count; i++)
        FOR_EACH (id, record->publications.items[i].added)
            map_put(arena, &kept, *id, *id);
    entry_list deleted = {0};
    FOR_EACH (entry, record->packages) {
        if (entry->current || !entry->files.count || map_get(&kept, entry_id(arena, entry)))
            continue;
        entry->files = (strings){0};
        PUSH(publication->repository->arena, deleted, entry);
    }
    record->superseded_folders = (strings){0};
    return deleted;
}

static void prune_to_last(struct publication *publication, int keep)
{
    struct arena *arena = publication->repository->arena;
    if (publication->repository->own.record.superseded_folders.count)
        PUSH(arena, publication->notes,
             "--keep deleted the copies from before the last change of key");
    entry_list deleted = publication_prune(publication, publication_oldest_kept(publication, keep));
    FOR_EACH (entry, deleted)
        PUSH(arena, publication->notes,
             text_format(arena, "--keep deleted %s", entry_id(arena, *entry)));
}

void publication_settle(struct publication *publication, strings published, int keep)
{
    retire_obsoleted(publication, published);
    if (keep)
        prune_to_last(publication, keep);
    withdraw_rivals(publication);
}

static bool brings_fix(const struct publication *publication, const char *name)
{
    struct arena *arena = publication->repository->arena;
    FOR_EACH (advisory, publication->record.advisories) {
        if (!text_equal(advisory->name, name))
            continue;
        const struct record_entry *fixing =
            updateinfo_fixing_release(&publication->record, advisory);
        if (fixing && strings_have(publication->added, entry_id(arena, fixing)))
            return true;
    }
    return false;
}

void publication_note_partial_fixes(struct publication *publication, strings published)
{
    struct arena *arena = publication->repository->arena;
    FOR_EACH (advisory, publication->record.advisories) {
        const struct record_entry *current =
            record_current(&publication->record, advisory->package);
        if (current && !strings_have(published, current->name) &&
            entry_is_affected(current, advisory) && brings_fix(publication, advisory->name))
            PUSH(arena, publication->notes,
                 text_format(arena, "warning: %s still has %s, since this run leaves it out",
                             current->name, advisory->name));
    }
}

bool publication_is_new(const struct publication *publication)
{
    const struct record *before = publication->repository->record, *after = &publication->record;
    if (publication->added.count || publication->dropped.count ||
        !text_equal(before->signer, after->signer) ||
        !text_equal(before->rpm_folder, after->rpm_folder) ||
        before->packages.count != after->packages.count)
        return true;
    for (size_t i = 0; i < before->packages.count; i++) {
        const struct record_entry *old = &before->packages.items[i],
                                  *now = &after->packages.items[i];
        if (old->files.count != now->files.count || old->withdrawn != now->withdrawn)
            return true;
    }
    return updateinfo_differs(before, after);
}

bool publication_load_details(struct publication *publication, struct error *error)
{
    struct repository *repository = publication->repository;
    if (!repository_load_current(repository, error))
        return false;
    entry_list for_gate = record_entries_for_gate(repository->arena, &publication->record);
    FOR_EACH (entry, for_gate)
        if (!repository_load_details(repository, *entry, error))
            return false;
    return true;
}
