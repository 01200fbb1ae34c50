#include "package/repository.h"

#include "package/rpm_file.h"
#include "package/rpmbuild.h"
#include "package/sbom.h"
#include "package/signing.h"
#include "source/url.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/path.h"
#include "util/process.h"
#include "util/tree.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define INDEX "repomd.xml"
#define REPO_START "# Published at "

static bool read_imports(struct arena *arena, const char *entry, struct published *package,
                         struct error *error)
{
    json_auto_t *record =
        json_read_versioned(path_join(arena, entry, RPMBUILD_RECORD), "package record", 1, error);
    FOR_EACH (need, package->needs)
        need->symbols =
            json_texts(arena, json_object_get(json_object_get(record, "imports"), need->name));
    return record;
}

// A file on its way into the repository.
struct arrival {
    const char *from, *place;
};
typedef VECTOR(struct arrival) arrivals;

static bool name_files(struct arena *arena, const struct plan *plan, struct edition *edition,
                       struct error *error)
{
    for (size_t i = 0; i < edition->bundles.count; i++) {
        const char *entry = rpmbuild_entry(arena, plan, edition->bundles.items[i]);
        struct published *package = edition_entry(edition, i);
        package->files = rpmbuild_files(arena, entry);
        if (!read_imports(arena, entry, package, error))
            return false;
    }
    return true;
}

// A whole file stays, even if the store's differs: a name is never reused.
static arrivals find_arrivals(struct arena *arena, const char *folder, const struct plan *plan,
                              const struct edition *edition, bool thorough)
{
    arrivals found = {0};
    for (size_t i = 0; i < edition->bundles.count; i++) {
        const char *entry = rpmbuild_entry(arena, plan, edition->bundles.items[i]);
        FOR_EACH (name, edition_entry(edition, i)->files) {
            struct arrival file = {path_join(arena, entry, *name),
                                   path_join(arena, folder, manifest_place(arena, *name))};
            if (!rpm_file_bodies_match(file.from, file.place, thorough) &&
                !rpm_file_is_whole(arena, file.place))
                PUSH(arena, found, file);
        }
    }
    return found;
}

// With a new key, the older packages are signed too, or nodes could not go back to them.
static bool bring_in(struct arena *arena, const struct repository *repository,
                     const struct manifest *manifest, arrivals files, const char *draft,
                     struct error *error)
{
    strings copies = {0}, places = manifest_files(arena, manifest);
    if (!text_equal(repository->signer, repository->manifest.signer))
        FOR_EACH (place, places) {
            const char *path = path_join(arena, repository->folder, *place);
            if (path_exists(path))
                PUSH(arena, files, {path, path});
        }
    FOR_EACH (file, files) {
        PUSH(arena, copies, path_join(arena, draft, path_name(file->place)));
        if (!file_copy(file->from, copies.items[copies.count - 1], error))
            return false;
    }
    if (repository->signer && !signing_sign_rpms(arena, repository->signer, copies, error))
        return false;
    for (size_t i = 0; i < copies.count && i < files.count; i++) {
        const char *place = files.items[i].place;
        if (!folder_create(path_parent(arena, place), error))
            return false;
        if (rename(copies.items[i], place) != 0)
            return error_errno(error, "cannot write %s", place);
    }
    return true;
}

// Older releases may be deleted by hand.
static void forget_deleted(struct arena *arena, const char *folder, struct manifest *manifest)
{
    FOR_EACH (package, manifest->packages) {
        strings left = {0};
        FOR_EACH (name, package->files)
            if (path_exists(path_join(arena, folder, manifest_place(arena, *name))))
                PUSH(arena, left, *name);
        package->files = left;
    }
}

static bool has_files(struct arena *arena, const struct manifest *manifest, strings files)
{
    return text_equal(strings_join(arena, files, "/"),
                      strings_join(arena, manifest_files(arena, manifest), "/"));
}

static bool index_is_current(struct arena *arena, const struct repository *repository,
                             strings files)
{
    const struct manifest *present = &repository->manifest;
    const char *repodata = path_join(arena, repository->folder, "repodata");
    AUTO_ERROR struct error ignored = {0};
    const char *digest = hash_file(arena, path_join(arena, repodata, INDEX), &ignored);
    FOR_EACH (name, present->metadata)
        if (!path_exists(path_join(arena, repodata, *name)))
            return false;
    return digest && text_equal(digest, present->index_digest) && has_files(arena, present, files);
}

bool repository_index(struct arena *arena, const char *folder, const char *draft,
                      const struct manifest *manifest, struct error *error)
{
    const char *list = path_join(arena, draft, "packages");
    struct process process = {0};
    STRINGS_ADD(arena, &process.arguments, "createrepo_c", "--quiet", "--no-database",
                "--general-compress-type=gz", "--revision",
                text_format(arena, "%lld", manifest->revision), "--set-timestamp-to-revision",
                "--pkglist", list, "--outputdir", draft, folder);
    struct process_result result;
    if (!file_write(list, strings_join(arena, manifest_files(arena, manifest), "\n"), error) ||
        !process_run(arena, &process, &result, error))
        return false;
    // It leaves out an RPM that it cannot read, and only says so.
    return (result.status == 0 && !strstr(result.errors, "Cannot read package")) ||
           error_set(error, ERROR_FAILED,
                     "createrepo_c cannot index %s: %s\nIf that disk is full, free some space; if "
                     "an RPM is damaged, delete it. Then run the command again",
                     folder, text_trim(arena, result.errors));
}

// Metadata files are named by their checksums, so the old index stays whole until the last rename.
static bool switch_index(struct arena *arena, const char *folder, const char *draft,
                         struct manifest *manifest, struct error *error)
{
    const char *made = path_join(arena, draft, "repodata"),
               *repodata = path_join(arena, folder, "repodata");
    manifest->index_digest = hash_file(arena, path_join(arena, made, INDEX), error);
    if (!manifest->index_digest || !folder_create(repodata, error) ||
        (manifest->signer &&
         !signing_sign_file(arena, manifest->signer, path_join(arena, made, INDEX), error)))
        return false;
    strings names = folder_names(arena, made);
    FOR_EACH (name, names) {
        if (text_equal(*name, INDEX))
            continue;
        PUSH(arena, manifest->metadata, *name);
        if (rename(path_join(arena, made, *name), path_join(arena, repodata, *name)) != 0)
            return error_errno(error, "cannot write to %s", repodata);
    }
    return manifest_write(manifest, path_join(arena, folder, MANIFEST_NAME), error) &&
           (rename(path_join(arena, made, INDEX), path_join(arena, repodata, INDEX)) == 0 ||
            error_errno(error, "cannot write to %s", repodata));
}

// The last metadata stays, for a node that is halfway through reading it.
static void remove_outdated(struct arena *arena, const struct repository *repository,
                            const struct manifest *manifest)
{
    strings before = manifest_files(arena, &repository->manifest),
            after = manifest_files(arena, manifest);
    FOR_EACH (name, before)
        if (!strings_have(after, *name))
            unlink(path_join(arena, repository->folder, *name));
    const char *repodata = path_join(arena, repository->folder, "repodata");
    strings names = folder_names(arena, repodata);
    FOR_EACH (name, names)
        if (text_ends(*name, ".xml.gz") && !strings_have(manifest->metadata, *name) &&
            !strings_have(repository->manifest.metadata, *name))
            unlink(path_join(arena, repodata, *name));
}

// A run was stopped after it had written the manifest, and before it switched to the new index.
static bool is_unfinished(struct arena *arena, const struct repository *repository,
                          const struct manifest *manifest, arrivals files)
{
    return !files.count && text_equal(manifest->signer, repository->manifest.signer) &&
           has_files(arena, &repository->manifest, manifest_files(arena, manifest));
}

static bool publish_through(struct arena *arena, const struct repository *repository,
                            struct edition *edition, arrivals files, const char *draft,
                            struct error *error)
{
    struct manifest *manifest = &edition->manifest;
    // Clients take it for a time, so it must rise; the clock would make it differ between runs.
    manifest->revision = repository->manifest.revision + 1;
    FOR_EACH (bundle, edition->bundles)
        if ((*bundle)->date > manifest->revision)
            manifest->revision = (*bundle)->date;
    if (is_unfinished(arena, repository, manifest, files))
        manifest->revision = repository->manifest.revision;
    FOR_EACH (package, manifest->packages)
        if (!package->revision)
            package->revision = manifest->revision;
    if (!bring_in(arena, repository, manifest, files, draft, error))
        return false;
    forget_deleted(arena, repository->folder, manifest);
    if (!repository_index(arena, repository->folder, draft, manifest, error) ||
        !switch_index(arena, repository->folder, draft, manifest, error))
        return false;
    remove_outdated(arena, repository, manifest);
    return true;
}

bool repository_publish(struct arena *arena, const struct repository *repository,
                        const struct plan *plan, struct edition *edition, bool *changed,
                        struct error *error)
{
    const char *folder = repository->folder;
    const struct manifest *present = &repository->manifest;
    struct manifest *manifest = &edition->manifest;
    manifest->signer = repository->signer;
    if (!name_files(arena, plan, edition, error))
        return false;
    arrivals files = find_arrivals(arena, folder, plan, edition, false);
    if (!files.count)
        forget_deleted(arena, folder, manifest);
    *changed = files.count || !text_equal(manifest->signer, present->signer) ||
               !index_is_current(arena, repository, manifest_files(arena, manifest));
    if (!*changed) {
        manifest->revision = present->revision;
        manifest->index_digest = present->index_digest;
        manifest->metadata = present->metadata;
        return manifest_write(manifest, path_join(arena, folder, MANIFEST_NAME), error);
    }
    // A new index would vouch for a damaged file.
    files = find_arrivals(arena, folder, plan, edition, true);
    // One run publishes at a time, so this also clears what a killed one left.
    const char *draft = path_join(arena, folder, ".draft");
    bool published = tree_remove(draft, error) && folder_create(draft, error) &&
                     publish_through(arena, repository, edition, files, draft, error);
    tree_discard(draft);
    return published;
}

static const char *repo_text(struct arena *arena, const char *name, const char *url, bool signs)
{
    return text_format(
        arena,
        REPO_START "%s\n# Where nodes see this folder elsewhere, change its address below.\n"
                   "[hpcbuild-%s]\nname=hpcbuild %s\nbaseurl=%s\nenabled=1\nmetadata_expire=60\n%s",
        url, name, name, url,
        signs ? text_format(arena, "gpgcheck=1\nrepo_gpgcheck=1\ngpgkey=%s/%s.asc\n", url, name)
              : "gpgcheck=0\n");
}

// One that is as it was written follows its folder to a new place.
static bool is_edited(struct arena *arena, const char *name, const char *path)
{
    AUTO_ERROR struct error absent = {0};
    const char *text = file_read(arena, path, NULL, &absent);
    if (!text || !text_starts(text, REPO_START))
        return text && *text;
    const char *start = text + strlen(REPO_START),
               *url = text_slice(arena, start, strcspn(start, "\n"));
    return !text_equal(text, repo_text(arena, name, url, false)) &&
           !text_equal(text, repo_text(arena, name, url, true));
}

static const char *repo_file_of(struct arena *arena, const struct repository *repository)
{
    return text_format(arena, "%s/%s.repo", repository->folder, repository->name);
}

bool repository_goes_unchecked(struct arena *arena, const struct repository *repository)
{
    if (!repository->signer)
        return false;
    AUTO_ERROR struct error absent = {0};
    const char *text = file_read(arena, repo_file_of(arena, repository), NULL, &absent);
    return text && strstr(text, "\ngpgcheck=0");
}

bool repository_describe(struct arena *arena, const struct repository *repository,
                         const struct manifest *manifest, const char *lock_text,
                         struct error *error)
{
    const char *start = path_join(arena, repository->folder, repository->name),
               *repo_file = repo_file_of(arena, repository), *signer = repository->signer;
    const char *text =
        repo_text(arena, repository->name, url_of(arena, repository->folder, ""), signer);
    return (is_edited(arena, repository->name, repo_file) || file_update(repo_file, text, error)) &&
           (!signer || signing_export(arena, signer, text_format(arena, "%s.asc", start), error)) &&
           sbom_write(arena, manifest, repository->name, text_format(arena, "%s.cdx.json", start),
                      error) &&
           file_update(text_format(arena, "%s.lock", start), lock_text, error);
}
