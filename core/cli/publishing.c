#include "cli/publishing.h"

#include "build/packaging.h"
#include "cli/execution.h"
#include "cli/published.h"
#include "cli/recipe_folders.h"
#include "model/version.h"
#include "package/rpmbuild.h"
#include "package/sbom.h"
#include "package/signing.h"
#include "plan/needs.h"
#include "share/share.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

static bool decide_edition(struct session *session, struct publishing *it, struct error *error)
{
    struct edition_request request = {
        .present = &it->repository.manifest,
        .previous = &it->previous,
        .lock = session->lock,
        .only = session->options.only,
        .drop = session->options.drop,
        .coming = it->coming,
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
    strings versions = system_versions(examination->installed, names);
    FOR_EACH (line, versions)
        if (strings_have(names, text_slice(arena, *line, strcspn(*line, " "))))
            PUSH(arena, tools, *line);
    return tools;
}

bool publishing_describe(struct session *session, const struct building *building,
                         bundle_list *bundles, struct error *error)
{
    return bundles_describe(session->arena, &building->plan,
                            packaging_tools(session, &building->examination), bundles, error);
}

bool publishing_prepare(struct session *session, const struct building *building,
                        struct publishing *publishing, struct error *error)
{
    struct arena *arena = session->arena;
    const char *key = session->options.sign;
    publishing->shown = published_folder(session);
    publishing->repository =
        (struct repository){.folder = path_absolute(arena, publishing->shown),
                            .name = session->request.variant,
                            .signer = key ? signing_find_key(arena, key, error) : NULL};
    if (key && !publishing->repository.signer)
        return false;
    if (!publishing_describe(session, building, &publishing->bundles, error) ||
        (session->options.previous && !published_previous(session, &publishing->previous, error)) ||
        !decide_edition(session, publishing, error))
        return false;
    if (!publishing->edition.bundles.count)
        return error_set(error, ERROR_INPUT,
                         "there is nothing to package: all that was asked for is external");
    if (!key && publishing->repository.manifest.signer)
        return error_set(error, ERROR_INPUT,
                         "%s is signed, and nodes would refuse unsigned additions; add --sign %s",
                         publishing->shown, publishing->repository.manifest.signer);
    return folder_create(path_parent(arena, publishing->repository.folder), error);
}

static void warn_of_newer(struct session *session, const struct manifest *manifest,
                          const struct bundle *bundle)
{
    FOR_EACH (package, manifest->packages) {
        if (text_equal(package->name, bundle->name) &&
            (package->epoch != bundle->epoch
                 ? package->epoch > bundle->epoch
                 : version_compare(package->version, bundle->version) > 0)) {
            progress_report(
                &session->progress, PROGRESS_NOTE, "warning",
                "dnf will prefer the repository's %s %s%s to this %s; --keep 1 removes it",
                package->name, package->version,
                package->epoch > bundle->epoch ? ", which has a higher epoch," : "",
                bundle->version);
            return;
        }
    }
}

static void describe_new_packages(struct session *session, const struct edition *edition)
{
    strings recipes = {0};
    for (size_t i = 0; i < edition->bundles.count; i++) {
        struct published *package = edition_entry(edition, i);
        if (package->component)
            continue;
        recipes = recipes.count ? recipes : recipe_folders_describe(session);
        package->component =
            sbom_component(session->arena, edition->bundles.items[i], &session->target, recipes);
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
    if (lock < 0 || !decide_edition(session, publishing, error))
        return false;
    struct agenda agenda = {.arena = arena};
    packaging_tasks(&agenda, &building->plan, edition->bundles);
    describe_new_packages(session, edition);
    if (!execution_run(session, &agenda, error) ||
        !repository_publish(arena, repository, &building->plan, edition, &publishing->changed,
                            error))
        return false;
    FOR_EACH (bundle, edition->bundles) {
        share_offer(session->share, rpmbuild_entry(arena, &building->plan, *bundle));
        warn_of_newer(session, &edition->manifest, *bundle);
        lock_record_release(
            session->lock, (*bundle)->name,
            (struct locked_release){(*bundle)->version, (*bundle)->key, (*bundle)->number});
    }
    return lock_write(session->lock, error) &&
           repository_describe(arena, repository, &edition->manifest,
                               lock_text(arena, session->lock), error);
}
