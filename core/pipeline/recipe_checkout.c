#include "pipeline/recipe_checkout.h"

#include "fetch/downloads.h"
#include "fetch/git_remote.h"
#include "fetch/url.h"
#include "store/gc_guard.h"
#include "util/path.h"
#include "util/tree.h"

static const char subject[] = "recipes";

const char *checkout_commit(struct fetcher *fetcher, const char *url, const char *ref,
                            struct error *error)
{
    progress_report(fetcher->progress, PROGRESS_PHASE, subject, "look up %s", ref);
    const char *commit = git_resolve_ref(fetcher, subject, url, ref, error);
    progress_report(fetcher->progress, PROGRESS_DONE, subject, "%s", commit ? commit : "failed");
    if (!commit)
        error_set(error, error->kind, "cannot fetch the recipes at %s: %s",
                  url_shown(fetcher->arena, url), error->text);
    return commit;
}

bool checkout_download(struct fetcher *fetcher, const struct source *source, struct error *error)
{
    if (gc_keep(fetcher->home, downloads_path(fetcher, source->commit)))
        return true;
    struct fetcher allowed = *fetcher;
    allowed.distro_only = false;
    struct source_lookup lookup = {.fetcher = &allowed, .subject = subject, .title = "the recipes"};
    enum attempt result = downloads_fill(&lookup, source, error);
    if (lookup.started)
        progress_report(fetcher->progress, PROGRESS_DONE, subject, "%s",
                        result == ATTEMPT_DONE ? "fetched" : "failed");
    if (result == ATTEMPT_MISSED)
        error_set(error, ERROR_FAILED, "cannot fetch the recipes at commit %s%s", source->commit,
                  lookup_misses(&lookup));
    return result == ATTEMPT_DONE;
}

const char *checkout_folder(struct fetcher *fetcher, const char *url, const char *commit,
                            struct error *error)
{
    const char *folder = text_format(fetcher->arena, "%s/checkouts/%s", fetcher->home, commit);
    if (gc_keep(fetcher->home, folder))
        return folder;
    struct source source = {.kind = SOURCE_GIT, .location = url, .commit = commit};
    struct chosen_source chosen = {&source, commit, .path = downloads_path(fetcher, commit)};
    // Unpacking fails if another run has just put the folder there. That run's folder is then used.
    if (!checkout_download(fetcher, &source, error) ||
        (!source_unpack(&chosen, folder, error) && !path_is_folder(folder)))
        return NULL;
    error_clear(error);
    return tree_sync(folder, error) ? folder : NULL;
}
