#include "operations/promote_signed_index.h"

#include "operations/promote_releases.h"
#include "rpm/rpm_body.h"
#include "util/hash.h"
#include "util/path.h"

void signed_index_begin(struct promotion *promotion)
{
    const struct record *from = promotion->from.record, *to = promotion->to.repository.record;
    struct publication *publication = &promotion->to.publication;
    bool is_whole =
        !promotion->to.options->only.count && promotion->number == from->publications.count;
    // The signed RPMs of a TO that is not signed yet need places that its own RPMs do not have.
    bool key_fits = to->signer
                        ? text_equal(to->signer, from->signer)
                        : !to->packages.count || !text_equal(to->rpm_folder, from->rpm_folder);
    if (!from->signer || !is_whole || !key_fits || from->revision < to->revision)
        return;
    publication->index_lender = &promotion->from;
    publication->record.signer = from->signer;
    publication->record.rpm_folder = from->rpm_folder;
}

static bool is_in_index(const struct record_entry *entry)
{
    return entry && !entry->withdrawn && entry->files.count;
}

bool signed_index_bring_releases(struct promotion *promotion, struct error *error)
{
    const struct record *from = promotion->from.record;
    FOR_EACH (release, from->packages)
        if (!release->current && is_in_index(release) && !promote_bring(promotion, release, error))
            return false;
    FOR_EACH (entry, promotion->to.publication.record.packages)
        if (entry->files.count)
            entry->withdrawn = !is_in_index(record_counterpart(from, entry));
    return true;
}

// An RPM that moves to a new place comes from FROM if possible, since FROM's copy is signed.
static bool take_signed_copies(struct promotion *promotion, bool *fits, struct error *error)
{
    const char *signer = promotion->from.record->signer;
    FOR_EACH (file, promotion->to.publication.incoming) {
        const char *path;
        if (!repository_find_file(&promotion->from, file->place, &path, error))
            return false;
        if (path && text_equal(rpm_body_digest(promotion->from.arena, path),
                               rpm_body_digest(promotion->from.arena, file->from)))
            *file = (struct incoming_file){path, file->place, signer};
        *fits &= text_equal(file->signer, signer) &&
                 (!text_ends(file->place, ".rpm") || rpm_has_signature(file->from));
    }
    return true;
}

// A signature has its time in it, so an RPM that was signed twice with one key has other bytes.
static bool compare_bytes(struct promotion *promotion, strings places, bool *fits,
                          struct error *error)
{
    struct arena *arena = promotion->from.arena;
    struct map incoming = {0};
    FOR_EACH (file, promotion->to.publication.incoming)
        map_put(arena, &incoming, file->place, file->from);
    FOR_EACH (place, places) {
        const char *theirs, *ours = map_get(&incoming, *place);
        if (!repository_find_file(&promotion->from, *place, &theirs, error))
            return false;
        if (!ours)
            ours = path_join(arena, promotion->to.repository.folder, *place);
        if (text_equal(ours, theirs))
            continue;
        AUTO_ERROR struct error unreadable = {0};
        const char *digest = theirs ? hash_file(arena, theirs, &unreadable) : NULL;
        *fits &= digest && text_equal(digest, hash_file(arena, ours, &unreadable));
    }
    return true;
}

bool signed_index_check(struct promotion *promotion, bool *fits, struct error *error)
{
    struct arena *arena = promotion->from.arena;
    strings listed = record_files(arena, promotion->from.record);
    strings wanted = record_files(arena, &promotion->to.publication.record);
    *fits = text_equal(strings_join(arena, listed, "\n"), strings_join(arena, wanted, "\n"));
    return !*fits || (take_signed_copies(promotion, fits, error) &&
                      compare_bytes(promotion, listed, fits, error));
}
