#include "verify/compare.h"

#include "fetch/extract.h"
#include "repository/index.h"
#include "rpm/rpm_body.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/map.h"
#include "util/path.h"
#include "util/process.h"
#include "util/tree.h"
#include "verify/cause.h"

#include <string.h>
#include <unistd.h>

static bool files_are_equal(const char *one, const char *other)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error absent = {0};
    const char *digest = hash_file(arena, one, &absent);
    return digest && text_equal(digest, hash_file(arena, other, &absent));
}

// A signature holds the time of signing, so signed RPMs are compared without it.
static bool bodies_are_equal(struct arena *arena, const char *one, const char *other)
{
    const char *digest = rpm_body_digest(arena, one);
    return digest && text_equal(digest, rpm_body_digest(arena, other));
}

// Large files are compared piece by piece, and the cause comes from the first piece that differs.
// NULL if the files are equal, or unreadable.
static const char *content_difference(struct arena *arena, const char *one, const char *other)
{
    enum { PIECE = 16 << 20 };
    AUTO_ERROR struct error unreadable = {0};
    for (off_t from = 0;; from += PIECE) {
        AUTO_ARENA struct arena *pieces = arena_new();
        struct bytes first = {0}, second = {0};
        first.data = file_read_part(pieces, one, from, PIECE, &first.length, &unreadable);
        second.data = file_read_part(pieces, other, from, PIECE, &second.length, &unreadable);
        if (!first.data || !second.data || (!first.length && !second.length))
            return NULL;
        if (first.length != second.length || memcmp(first.data, second.data, first.length) != 0)
            return text_copy(arena, cause_of_difference(pieces, first, second));
    }
}

static const char *member_difference(struct arena *arena, const char *published,
                                     const char *rebuilt, const struct tree_entry *one,
                                     const struct tree_entry *other)
{
    if (!one || !other)
        return one ? "only the published one has it" : "only the rebuilt one has it";
    if (one->status.st_mode != other->status.st_mode || !text_equal(one->link, other->link))
        return "its mode or its link's target";
    if (!S_ISREG(one->status.st_mode))
        return NULL;
    return content_difference(arena, path_join(arena, published, one->path),
                              path_join(arena, rebuilt, one->path));
}

static void list_differences(struct arena *arena, const char *rpms[2], const char *work,
                             struct comparison *comparison)
{
    AUTO_ERROR struct error error = {0};
    const char *folders[] = {path_join(arena, work, "published"),
                             path_join(arena, work, "rebuilt")};
    struct map members[2] = {0};
    strings paths = {0};
    for (int side = 0; side < 2; side++) {
        tree_entries entries = {0};
        if (!extract_installed(rpms[side], folders[side], &error) ||
            !tree_list(arena, folders[side], &entries, &error)) {
            PUSH(arena, comparison->differences, {"the whole file", text_copy(arena, error.text)});
            return;
        }
        FOR_EACH (entry, entries) {
            map_put(arena, &members[side], entry->path, entry);
            if (!side || !map_get(&members[0], entry->path))
                PUSH(arena, paths, entry->path);
        }
    }
    FOR_EACH (path, paths) {
        const char *cause =
            member_difference(arena, folders[0], folders[1], map_get(&members[0], *path),
                              map_get(&members[1], *path));
        if (cause)
            PUSH(arena, comparison->differences, {path_join(arena, "/", *path), cause});
    }
    if (!comparison->differences.count)
        PUSH(arena, comparison->differences,
             {"the header", "its files are equal; it was changed or signed after it was published, "
                            "or rpmbuild is set up differently"});
}

static const char *run_diffoscope(struct arena *arena, const char *published, const char *rebuilt)
{
    AUTO_ERROR struct error absent = {0};
    const char *report = text_format(arena, "%s.diffoscope.txt", rebuilt);
    struct process diffoscope = {0};
    STRINGS_ADD(arena, &diffoscope.arguments, "diffoscope", "--text", report, published, rebuilt);
    process_run(arena, &diffoscope, &(struct process_result){0}, &absent);
    return path_exists(report) ? report : NULL;
}

static bool link_into_index(struct arena *arena, const struct verification *verification,
                            const char *file, const char *target, struct error *error)
{
    const char *link = text_format(arena, "%s/.index/%s", verification->work, file);
    return path_exists(link) ||
           (folder_create(path_parent(arena, link), error) &&
            (symlink(target, link) == 0 || error_errno(error, "cannot create %s", link)));
}

bool compare_rpm(struct verification *verification, const char *rebuilt, struct error *error)
{
    struct arena *arena = verification->arena;
    struct comparison comparison = {
        .file = record_rpm_place(arena, verification->record, path_name(rebuilt))};
    const char *published = path_join(arena, verification->repository, comparison.file),
               *kept = path_join(arena, verification->work, path_name(rebuilt));
    comparison.identical = verification->record->signer
                               ? bodies_are_equal(arena, published, rebuilt)
                               : files_are_equal(published, rebuilt);
    if (!comparison.identical) {
        const char *members = path_join(arena, verification->work, ".members");
        if (!file_copy(rebuilt, kept, error))
            return false;
        list_differences(arena, (const char *[]){published, kept}, members, &comparison);
        tree_discard(members);
        comparison.diffoscope = run_diffoscope(arena, published, kept);
    }
    PUSH(arena, verification->comparisons, comparison);
    // For an RPM that differs, the index is made from the published file. The difference is then
    // reported once, and not again for the index.
    return !comparison.identical || verification->record->signer ||
           link_into_index(arena, verification, comparison.file, rebuilt, error);
}

bool compare_repodata(struct verification *verification, struct error *error)
{
    struct arena *arena = verification->arena;
    const char *index = path_join(arena, verification->work, ".index");
    strings files = record_files(arena, verification->record);
    FOR_EACH (file, files)
        if (!link_into_index(arena, verification, *file,
                             path_join(arena, verification->repository, *file), error))
            return false;
    if (!index_write(arena, index, index, verification->record, false, error))
        return false;
    strings names = folder_names(arena, path_join(arena, index, "repodata"));
    FOR_EACH (name, names) {
        struct comparison comparison = {.file = path_join(arena, "repodata", *name)};
        comparison.identical =
            files_are_equal(path_join(arena, verification->repository, comparison.file),
                            path_join(arena, index, comparison.file));
        if (!comparison.identical)
            PUSH(arena, comparison.differences,
                 {"the index", "an RPM or its date changed after it was published, or another "
                               "version of createrepo_c wrote it"});
        PUSH(arena, verification->comparisons, comparison);
    }
    tree_discard(index);
    return true;
}
