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

static bool read_record(struct arena *arena, struct publishing *it, struct error *error)
{
    const char *path = path_join(arena, it->shown, MANIFEST_NAME);
    if (path_exists(path_join(arena, it->shown, "repodata/repomd.xml")) && !path_exists(path))
        return error_set(error, ERROR_INPUT,
                         "%s is a repository without " MANIFEST_NAME ", so its packages would be "
                         "unlisted; restore that file, or publish to another --out",
                         it->shown);
    return manifest_read(arena, path, &it->repository.manifest, error);
}

// Nodes must give up the settings of a policy that is gone, so their package is emptied.
static bool add_emptied_settings(struct session *session, const struct building *building,
                                 const struct manifest *manifest, bundle_list *bundles,
                                 struct error *error)
{
    if (bundles_have_settings(*bundles))
        return true;
    FOR_EACH (package, manifest->packages) {
        if (!manifest_is_current(manifest, package) ||
            !bundle_settings_concern(session->arena, package->features, &session->graph))
            continue;
        if (session->options.only.count)
            return error_set(error, ERROR_INPUT,
                             "the policy of %s is gone, and that changes several packages; run "
                             "this once without --only",
                             package->name);
        PUSH(session->arena, *bundles,
             bundle_without_settings(session->arena, &session->graph, package->name,
                                     packaging_tools(session, &building->examination)));
    }
    return true;
}

static bool decide_edition(struct session *session, const struct building *building,
                           struct publishing *it, struct error *error)
{
    struct edition_request request = {
        .present = &it->repository.manifest,
        .previous = &it->previous,
        .lock = session->lock,
        .only = session->options.only,
        .drop = session->options.drop,
        .shares_drop = session->in_matrix,
        .coming = it->coming,
        .keep = session->options.keep,
    };
    return read_record(session->arena, it, error) &&
           add_emptied_settings(session, building,
                                request.present->packages.count ? request.present
                                                                : request.previous,
                                &it->bundles, error) &&
           edition_prepare(session->arena, &request, it->bundles, &it->edition, error);
}

bool publishing_prepare(struct session *session, const struct building *building,
                        struct publishing *publishing, struct error *error)
{
    struct arena *arena = session->arena;
    const char *key = session->options.sign;
    publishing->shown = published_folder(session);
    publishing->repository = (struct repository){
        .folder = path_absolute(arena, publishing->shown),
        .name = session->request.variant,
        .signer = key ? signing_find_key(arena, key, &session->progress, error) : NULL};
    if (key && !publishing->repository.signer)
        return false;
    if (!publishing_describe(session, building, &publishing->bundles, error) ||
        (session->options.previous && !published_previous(session, &publishing->previous, error)) ||
        !decide_edition(session, building, publishing, error))
        return false;
    if (!publishing->edition.bundles.count)
        return error_set(error, ERROR_INPUT,
                         "there is nothing to package: all that was asked for is external");
    const char *signer = publishing->repository.manifest.signer;
    if (!key && (signer || publishing->previous.signer))
        return error_set(error, ERROR_INPUT,
                         "%s is signed, and nodes would refuse unsigned additions; add --sign %s",
                         signer ? publishing->shown : "the --previous repository",
                         signer ? signer : publishing->previous.signer);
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

static void warn_of_left_behind(struct session *session, const struct publishing *it)
{
    strings names = {0};
    FOR_EACH (package, it->previous.packages)
        if (!manifest_current(&it->edition.manifest, package->name) &&
            !strings_have(session->options.drop, package->name))
            strings_add_once(session->arena, &names, package->name);
    if (names.count && !it->coming.count)
        progress_report(&session->progress, PROGRESS_NOTE, "warning",
                        "%s lacks %s, which --previous has; to go on from that repository, copy "
                        "it there before the run",
                        it->shown, strings_join(session->arena, names, ", "));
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
    if (lock < 0 || !decide_edition(session, building, publishing, error))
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
    warn_of_left_behind(session, publishing);
    if (!lock_write(session->lock, error) ||
        !repository_describe(arena, repository, &edition->manifest, lock_text(arena, session->lock),
                             error))
        return false;
    if (repository_goes_unchecked(arena, repository))
        progress_report(&session->progress, PROGRESS_NOTE, "warning",
                        "%s/%s.repo was edited, so it still has gpgcheck=0; delete it, and run "
                        "this again",
                        publishing->shown, repository->name);
    return true;
}
