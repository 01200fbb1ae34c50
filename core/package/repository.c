#include "package/repository.h"

#include "package/rpmbuild.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"
#include "util/tree.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define INDEX "repomd.xml"

// A file that is there stays: a name is never reused, and the site may have signed it.
static bool copy_rpms(struct arena *arena, const char *folder, const struct plan *plan,
                      struct edition *edition, bool *copied, struct error *error)
{
    for (size_t i = 0; i < edition->bundles.count; i++) {
        const char *entry = rpmbuild_entry(arena, plan, edition->bundles.items[i]);
        strings files = edition_entry(edition, i)->files = rpmbuild_files(arena, entry);
        FOR_EACH (name, files) {
            const char *path = path_join(arena, folder, *name);
            if (path_exists(path))
                continue;
            if (!file_copy(path_join(arena, entry, *name), path, error))
                return false;
            *copied = true;
        }
    }
    return true;
}

// Older releases may be deleted by hand.
static void forget_deleted(struct arena *arena, const char *folder, struct manifest *manifest)
{
    FOR_EACH (package, manifest->packages) {
        strings left = {0};
        FOR_EACH (name, package->files)
            if (path_exists(path_join(arena, folder, *name)))
                PUSH(arena, left, *name);
        package->files = left;
    }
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
    return digest && text_equal(digest, present->index_digest) &&
           text_equal(strings_join(arena, files, "/"),
                      strings_join(arena, manifest_files(arena, present), "/"));
}

static bool run_createrepo(struct arena *arena, const char *folder, const char *draft,
                           const struct manifest *manifest, struct error *error)
{
    const char *list = path_join(arena, draft, "packages");
    struct process process = {0};
    STRINGS_ADD(arena, &process.arguments, "createrepo_c", "--quiet", "--no-database",
                "--general-compress-type=gz", "--revision",
                text_format(arena, "%lld", manifest->revision), "--set-timestamp-to-revision",
                "--pkglist", list, "--outputdir", draft, folder);
    return file_write(list, strings_join(arena, manifest_files(arena, manifest), "\n"), error) &&
           process_output(arena, &process, error);
}

// Metadata files are named by their checksums, so the old index stays whole until the last rename.
static bool switch_index(struct arena *arena, const char *folder, const char *draft,
                         struct manifest *manifest, struct error *error)
{
    const char *made = path_join(arena, draft, "repodata"),
               *repodata = path_join(arena, folder, "repodata");
    manifest->index_digest = hash_file(arena, path_join(arena, made, INDEX), error);
    if (!manifest->index_digest || !folder_create(repodata, error))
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

bool repository_publish(struct arena *arena, const struct repository *repository,
                        const struct plan *plan, struct edition *edition, bool *changed,
                        struct error *error)
{
    const char *folder = repository->folder;
    const struct manifest *present = &repository->manifest;
    struct manifest *manifest = &edition->manifest;
    *changed = false;
    if (!copy_rpms(arena, folder, plan, edition, changed, error))
        return false;
    forget_deleted(arena, folder, manifest);
    *changed = *changed || !index_is_current(arena, repository, manifest_files(arena, manifest));
    if (!*changed) {
        manifest->revision = present->revision;
        manifest->index_digest = present->index_digest;
        manifest->metadata = present->metadata;
        return manifest_write(manifest, path_join(arena, folder, MANIFEST_NAME), error);
    }
    // Clients take it for a time, so it must rise; the clock would make it differ between runs.
    manifest->revision = present->revision + 1;
    FOR_EACH (bundle, edition->bundles)
        if ((*bundle)->date > manifest->revision)
            manifest->revision = (*bundle)->date;
    const char *draft = folder_draft(arena, folder, error);
    if (!draft)
        return false;
    bool switched = run_createrepo(arena, folder, draft, manifest, error) &&
                    switch_index(arena, folder, draft, manifest, error);
    if (switched)
        remove_outdated(arena, repository, manifest);
    AUTO_ERROR struct error ignored = {0};
    tree_remove(draft, &ignored);
    return switched;
}

static const char *file_url(struct arena *arena, const char *path)
{
    struct buffer url = {.arena = arena};
    buffer_add(&url, "file://");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_add(&url, isalnum(*at) || strchr("/._-", *at) ? "%c" : "%%%02X", *at);
    return buffer_text(&url);
}

bool repository_describe(struct arena *arena, const struct repository *repository,
                         const char *lock_text, struct error *error)
{
    const char *name = repository->name,
               *start = path_join(arena, repository->folder, repository->name),
               *repo_file = text_format(arena, "%s.repo", start);
    const char *text = text_format(arena,
                                   "# Where nodes see this folder elsewhere, change baseurl.\n"
                                   "[hpcbuild-%s]\nname=hpcbuild %s\nbaseurl=%s\n"
                                   "enabled=1\ngpgcheck=0\nmetadata_expire=60\n",
                                   name, name, file_url(arena, repository->folder));
    // The site may have edited it.
    return (path_exists(repo_file) || file_write(repo_file, text, error)) &&
           file_update(text_format(arena, "%s.lock", start), lock_text, error);
}
