#include "cli/publishing.h"

#include "build/packaging.h"
#include "model/version.h"
#include "plan/needs.h"
#include "source/download.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

// `place` may be the repository, or the --out that holds it, with or without the variant.
static bool read_previous(struct session *session, const char *place, const char *draft,
                          struct manifest *previous, struct error *error)
{
    struct arena *arena = session->arena;
    const char *target = text_format(arena, "%s-%s", session->target.dist, session->target.arch);
    const char *below[] = {"", text_format(arena, "%s/", target),
                           text_format(arena, "%s/%s/", session->request.variant, target)};
    for (size_t i = 0; i < COUNT_OF(below); i++) {
        const char *path = text_format(arena, "%s%s%s" MANIFEST_NAME, place,
                                       text_ends(place, "/") ? "" : "/", below[i]);
        if (strstr(place, "://")) {
            const char *copy = path_join(arena, draft, MANIFEST_NAME);
            if (!download_file(&session->fetcher, path, copy, error) && !session->fetcher.absent)
                return false;
            path = copy;
        }
        if (path_exists(path)) {
            error_clear(error);
            return manifest_read(arena, path, previous, error);
        }
    }
    return error_set(error, ERROR_INPUT,
                     "--previous %s: there is no " MANIFEST_NAME " for %s there; name a repository "
                     "that hpcbuild published, or leave the option out the first time",
                     place, target);
}

static bool find_previous(struct session *session, struct manifest *previous, struct error *error)
{
    if (!session->options.previous)
        return true;
    const char *draft = folder_draft(session->arena, session->home, error);
    bool found = draft && read_previous(session, session->options.previous, draft, previous, error);
    AUTO_ERROR struct error ignored = {0};
    if (draft)
        tree_remove(draft, &ignored);
    return found;
}

static bool decide_edition(struct session *session, struct publishing *it, struct error *error)
{
    struct edition_request request = {
        .present = &it->repository.manifest,
        .previous = &it->previous,
        .lock = session->lock,
        .only = session->options.only,
        .drop = session->options.drop,
        .keep = session->options.keep,
    };
    return manifest_read(session->arena, path_join(session->arena, it->shown, MANIFEST_NAME),
                         &it->repository.manifest, error) &&
           edition_prepare(session->arena, &request, it->bundles, &it->edition, error);
}

// Its dependencies are left out: they change too often, and write nothing into an RPM.
static strings packaging_tools(struct session *session, const struct examination *examination)
{
    struct arena *arena = session->arena;
    need_list needs = {0};
    needs_add(arena, &needs, examination->root, "packaging");
    strings names = needs_packages(arena, needs, &session->target), tools = {0};
    strings versions = system_versions(arena, examination->installed, names);
    FOR_EACH (line, versions)
        if (strings_have(names, text_slice(arena, *line, strcspn(*line, " "))))
            PUSH(arena, tools, *line);
    return tools;
}

bool publishing_prepare(struct session *session, const struct building *building,
                        struct publishing *publishing, struct error *error)
{
    struct arena *arena = session->arena;
    const char *variant = session->request.variant;
    publishing->shown = path_join(
        arena, session->options.out ? session->options.out : "dist",
        text_format(arena, "%s/%s-%s", variant, session->target.dist, session->target.arch));
    publishing->repository =
        (struct repository){.folder = path_absolute(arena, publishing->shown), .name = variant};
    if (!bundles_describe(arena, &building->plan, packaging_tools(session, &building->examination),
                          &publishing->bundles, error) ||
        !find_previous(session, &publishing->previous, error) ||
        !decide_edition(session, publishing, error))
        return false;
    if (!publishing->edition.bundles.count)
        return error_set(error, ERROR_INPUT,
                         "there is nothing to package: all that was asked for is external");
    return folder_create(path_parent(arena, publishing->repository.folder), error);
}

static void warn_of_newer(struct session *session, const struct manifest *manifest,
                          const struct bundle *bundle)
{
    FOR_EACH (package, manifest->packages) {
        if (text_equal(package->name, bundle->name) &&
            version_compare(package->version, bundle->version) > 0) {
            progress_report(
                &session->progress, PROGRESS_NOTE, "warning",
                "dnf will prefer the repository's %s %s to this %s; --keep 1 removes it",
                package->name, package->version, bundle->version);
            return;
        }
    }
}

bool publishing_run(struct session *session, const struct building *building,
                    struct publishing *publishing, struct error *error)
{
    struct arena *arena = session->arena;
    const struct repository *repository = &publishing->repository;
    struct edition *edition = &publishing->edition;
    AUTO_FD int lock = file_lock(path_join(arena, repository->folder, ".lock"), NULL, NULL, error);
    // Decided anew, since another run may have published while this one built.
    if (lock < 0 || !decide_edition(session, publishing, error) ||
        !scheduler_run(packaging_tasks(arena, &building->plan, edition->bundles),
                       building_jobs(session), &session->progress, error) ||
        !repository_publish(arena, repository, &building->plan, edition, &publishing->changed,
                            error))
        return false;
    FOR_EACH (bundle, edition->bundles) {
        warn_of_newer(session, &edition->manifest, *bundle);
        lock_record_release(
            session->lock, (*bundle)->name,
            (struct locked_release){(*bundle)->version, (*bundle)->key, (*bundle)->number});
    }
    return lock_write(session->lock, error) &&
           repository_describe(arena, repository, lock_text(arena, session->lock), error);
}
