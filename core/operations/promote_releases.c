#include "operations/promote_releases.h"

#include "diff/change_report.h"
#include "model/version.h"
#include "operations/promote_advisories.h"
#include "repository/recovery.h"
#include "rpm/rpm_body.h"
#include "util/path.h"

// Two repositories that were built apart may each have given one number to different RPMs.
static bool check_number(const struct promotion *promotion, const struct record_entry *release,
                         struct error *error)
{
    const struct repository *to = &promotion->to.repository;
    FOR_EACH (entry, to->record->packages) {
        if (entry->number != release->number || !text_equal(entry->name, release->name) ||
            version_compare(entry->version, release->version) != 0)
            continue;
        if (entry->rpms.count ? !entry_has_same_rpms(entry, release)
                              : !text_equal(entry->key, release->key))
            return error_set(
                error, ERROR_FAILED,
                "%s stays as it was, since nodes would not work with this publication\n"
                "  One name, one thing: it has published other RPMs as %s %s\n"
                "Way out: raise the release with `release_min = %d` in the variant's `package`, "
                "and publish again; or build with an empty --out and --previous %s",
                to->shown, release->name, release_text(to->arena, release), release->number + 1,
                to->shown);
    }
    return true;
}

static bool refuse_missing(const struct promotion *promotion, const struct record_entry *release,
                           const char *file, struct error *error)
{
    const char *shown = promotion->from.shown;
    if (release->files.count)
        return error_set(
            error, ERROR_FAILED,
            "%s stays as it was, since %s is lost or damaged in %s\n"
            "Way out: restore the file from a copy; `hpcbuild rpm` puts back a current one",
            promotion->to.repository.shown, file, shown);
    return error_set(error, ERROR_FAILED,
                     "%s stays as it was, since publication %zu has %s, which was deleted from %s\n"
                     "Way out: take a publication that `hpcbuild history` shows as whole, promote "
                     "from a backup that has this one, or pin that version and run `hpcbuild rpm`",
                     promotion->to.repository.shown, promotion->number,
                     entry_id(promotion->from.arena, release), shown);
}

static bool is_intact(struct arena *arena, const char *path, const struct record_rpm *rpm)
{
    return path && rpm->digest && text_equal(rpm_body_digest(arena, path), rpm->digest);
}

// Sets `path` to where the RPM lies now. It is added to the incoming files unless TO has it whole.
static bool find_rpm(struct promotion *promotion, const struct record_entry *release,
                     const struct record_entry *entry, const struct record_rpm *rpm,
                     const char **path, struct error *error)
{
    struct repository *from = &promotion->from, *to = &promotion->to.repository;
    struct publication *publication = &promotion->to.publication;
    struct arena *arena = to->arena;
    if (strings_have(entry->files, rpm->file)) {
        if (!repository_find_file(to, record_rpm_place(arena, to->record, rpm->file), path, error))
            return false;
        // publication_find_files has checked the current releases.
        if (entry->current || is_intact(arena, *path, rpm))
            return true;
    }
    const char *in_from = record_rpm_place(arena, from->record, rpm->file);
    if (!repository_find_file(from, in_from, path, error))
        return false;
    // The site may have restored a file that the record already has as lost.
    if (!*path && from->folder && release->files.count)
        *path = path_join(arena, from->folder, in_from);
    if (!is_intact(arena, *path, rpm))
        return refuse_missing(promotion, release, rpm->file, error);
    const char *place = record_rpm_place(arena, &publication->record, rpm->file);
    PUSH(arena, publication->incoming, {*path, place, from->record->signer});
    return true;
}

// The gate needs a release's symbols. If its details were read from its RPMs while it was not
// current, as for format 1, they lack the symbols.
static bool complete_details(struct promotion *promotion, const struct record_entry *entry,
                             strings paths, struct error *error)
{
    struct repository *to = &promotion->to.repository;
    if (entry->current || entry->details->package_inputs)
        return true;
    struct record_entry as_current = *entry;
    as_current.current = true;
    entry->details->rpms.count = 0;
    const char *scratch = repository_downloads(to, error);
    return scratch &&
           recover_details(to->arena, promotion->from.record, &as_current, paths, scratch, error);
}

// Adds a copy of FROM's entry, or renews TO's entry if TO has deleted all of that release.
static struct record_entry *adopt(struct promotion *promotion, struct record_entry *release,
                                  struct error *error)
{
    struct record *record = &promotion->to.publication.record;
    struct record_entry *entry = record_counterpart(record, release);
    if (entry && entry->files.count)
        return repository_load_details(&promotion->to.repository, entry, error) ? entry : NULL;
    if (!repository_load_details(&promotion->from, release, error))
        return NULL;
    struct record_entry copy = *release;
    copy.current = entry && entry->current;
    copy.revision = entry ? entry->revision : 0;
    copy.files = (strings){0};
    copy.details_digest = NULL;
    copy.details->unsaved = true;
    if (!entry) {
        PUSH(promotion->from.arena, record->packages, copy);
        return &record->packages.items[record->packages.count - 1];
    }
    *entry = copy;
    return entry;
}

struct record_entry *promote_bring(struct promotion *promotion, struct record_entry *release,
                                   struct error *error)
{
    struct arena *arena = promotion->from.arena;
    struct record_entry *entry =
        check_number(promotion, release, error) ? adopt(promotion, release, error) : NULL;
    if (!entry || (!entry->rpms.count && !refuse_missing(promotion, release, release->name, error)))
        return NULL;
    strings files = {0}, paths = {0};
    FOR_EACH (rpm, entry->rpms) {
        const char *path;
        if (!find_rpm(promotion, release, entry, rpm, &path, error))
            return NULL;
        PUSH(arena, files, rpm->file);
        PUSH(arena, paths, path);
    }
    entry->files = files;
    return complete_details(promotion, entry, paths, error) ? entry : NULL;
}

// A hotfix may have reached TO from elsewhere. A routine promotion must not take it back unasked.
// `next` is NULL if the package would be dropped.
static bool check_nothing_is_undone(const struct promotion *promotion,
                                    const struct record_entry *current,
                                    const struct record_entry *next, struct error *error)
{
    struct arena *arena = promotion->from.arena;
    if (!current || promotion->at || record_counterpart(promotion->from.record, current))
        return true;
    bool is_upgrade = next && entry_compare(next, current) > 0;
    const char *lost_fix = is_upgrade ? promote_find_lost_fix(promotion, next) : NULL;
    if (is_upgrade && !lost_fix)
        return true;
    const char *part = lost_fix ? text_format(arena, "the fix for %s in ", lost_fix) : "";
    return error_set(
        error, ERROR_FAILED,
        "%s stays as it was, since this would take back %sits %s %s, which %s never had\n"
        "Way out: publish that change in %s too, or name the other packages with --only; "
        "to take it back all the same, add --at %zu",
        promotion->to.repository.shown, part, current->name, release_text(arena, current),
        promotion->from.shown, promotion->from.shown, promotion->number);
}

static bool make_current(struct promotion *promotion, struct record_entry *release,
                         struct error *error)
{
    struct publication *publication = &promotion->to.publication;
    struct record_entry *entry = promote_bring(promotion, release, error);
    if (!entry || entry->current)
        return entry;
    const struct record_entry *replaced = record_current(&publication->record, entry->name);
    if (!check_nothing_is_undone(promotion, replaced, entry, error))
        return false;
    publication_make_current(publication, entry);
    promote_warn_of_advisories(promotion, replaced, entry);
    return true;
}

static bool retire_others(struct promotion *promotion, struct error *error)
{
    struct publication *publication = &promotion->to.publication;
    strings names = {0};
    FOR_EACH (release, promotion->chosen)
        PUSH(promotion->from.arena, names, (*release)->name);
    FOR_EACH (entry, publication->record.packages) {
        if (!entry->current || strings_have(names, entry->name))
            continue;
        if (!check_nothing_is_undone(promotion, entry, NULL, error))
            return false;
        publication_retire(publication, entry);
    }
    return true;
}

bool promote_releases(struct promotion *promotion, struct error *error)
{
    FOR_EACH (release, promotion->chosen)
        if (!make_current(promotion, *release, error))
            return false;
    return promotion->to.options->only.count || retire_others(promotion, error);
}
