#include "pipeline/sources.h"

#include "cache/cache.h"
#include "fetch/downloads.h"
#include "pipeline/recipe_digest.h"
#include "pipeline/source_choice.h"

// With --locked, a release that has no source in the lock must use its recipe's first source.
static bool choose_digest(const struct project *project, const struct node *node,
                          const char **digest, struct error *error)
{
    *digest = lock_source(project->lock, node);
    if (lock_source_is_stale(project->lock, node)) {
        progress_report(project->runtime->progress, PROGRESS_NOTE, node->id,
                        "the recipe no longer lists the locked source %s, so the lock follows it",
                        *digest);
        *digest = NULL;
    }
    if (*digest || !project->options.locked)
        return true;
    *digest = source_digest(node->release->sources.items);
    return *digest || error_set(error, ERROR_FAILED,
                                "--locked: %s has no source for %s; run `hpcbuild fetch` without "
                                "--locked to record one",
                                lock_path(project->lock), node->id);
}

// Tells the user how to allow the other sources that the lock ruled out. "" if there are none.
static const char *other_sources_hint(const struct project *project, const struct node *node,
                                      const char *digest)
{
    bool others = false;
    FOR_EACH (source, node->release->sources)
        others |= digest && source_digest(source) && !source_has_digest(source, digest);
    if (!others || node->release->sources.count < 2)
        return "";
    if (!lock_source(project->lock, node))
        return "\n  its fallbacks: not tried, since the lock names none; run without --locked";
    return text_format(project->arena,
                       "\n  its other sources: not tried, since their bytes are not the locked "
                       "ones; to allow them, delete %s's \"source\" in %s",
                       node->id, lock_path(project->lock));
}

// With --locked, a source that the lock lacks must have a checksum or a commit in its recipe.
static bool check_second_is_locked(const struct project *project, const struct node *node,
                                   const struct chosen_source *chosen, const char *locked,
                                   struct error *error)
{
    if (!project->options.locked ||
        (locked ? text_equal(chosen->digest, locked) : source_digest(chosen->source) != NULL))
        return true;
    return error_set(
        error, ERROR_FAILED,
        "--locked: the source \"%s\" of %s, %s, has changed\n  locked %s\n  found  %s\n"
        "run it without --locked to accept that",
        chosen->second->name, node->id, source_text(project->arena, chosen->source),
        locked ? locked : "nothing", chosen->digest);
}

static bool fetch_seconds(const struct project *project, const struct node *node,
                          struct chosen_source *first, struct buffer *missing, struct error *error)
{
    struct fetcher *fetcher = &project->runtime->fetcher;
    second_source_list seconds = second_sources_of(project->arena, node);
    FOR_EACH (second, seconds) {
        const char *locked = lock_second_source(project->lock, node, (*second)->name);
        struct chosen_source chosen;
        if (!second_source_fetch(fetcher, node, *second, locked, &chosen, error)) {
            if (!fetcher->absent)
                return false;
            buffer_add(missing, "%s\n", error->text);
            error_clear(error);
            continue;
        }
        if (!check_second_is_locked(project, node, &chosen, locked, error))
            return false;
        PUSH(project->arena, first->seconds, chosen);
        cache_push_missing(project->runtime->cache, downloads_path(fetcher, chosen.digest));
    }
    return true;
}

// A source that cannot be had is added to `missing`, so that one run names them all.
static bool fetch_node(const struct project *project, const struct node *node,
                       struct chosen_source *chosen, struct buffer *missing, struct error *error)
{
    const char *digest;
    if (!choose_digest(project, node, &digest, error))
        return false;
    if (!source_fetch(&project->runtime->fetcher, node, digest, chosen, error)) {
        if (!project->runtime->fetcher.absent)
            return false;
        buffer_add(missing, "%s%s\n", error->text, other_sources_hint(project, node, digest));
        if (node->kept_for)
            buffer_add(missing,
                       "  the lock keeps that release for the dependents of %s; to do without it, "
                       "run `hpcbuild update %s --rebuild` for %s\n",
                       node->kept_for->id, node->kept_for->id, lock_path(project->lock));
        error_clear(error);
        return fetch_seconds(project, node, chosen, missing, error);
    }
    // A lock that names no source for this node allows any upload that its first source lists.
    if (project->options.locked && lock_source(project->lock, node) &&
        !text_equal(chosen->digest, digest))
        return error_set(error, ERROR_FAILED,
                         "--locked: the source of %s, %s, has changed\n  locked %s\n  found  %s\n"
                         "run it without --locked to accept that",
                         node->id, chosen->path, digest, chosen->digest);
    if (!fetch_seconds(project, node, chosen, missing, error))
        return false;
    lock_record_source(project->lock, node, chosen);
    lock_record_second_sources(project->lock, node, chosen);
    cache_push_missing(project->runtime->cache,
                       downloads_path(&project->runtime->fetcher, chosen->digest));
    return true;
}

static const char *fetch_hint(const struct fetcher *fetcher)
{
    if (fetcher->offline)
        return "run `hpcbuild fetch` without --offline";
    return fetcher->distro_only ? "allow upstream's hosts with --source upstream"
                                : "check the address, the network and https_proxy";
}

const struct chosen_source *sources_fetch(const struct project *project, const struct graph *graph,
                                          node_list nodes, struct error *error)
{
    struct chosen_source *sources =
        NEW_ARRAY(project->arena, struct chosen_source, graph->nodes.count);
    struct buffer missing = {.arena = project->arena};
    FOR_EACH (each, nodes) {
        const struct node *node = *each;
        const struct project *owner = node->in_base ? project->base : project;
        const struct node *original = node->in_base ? node->in_base : node;
        if (!node->external && !fetch_node(owner, original, &sources[node->index], &missing, error))
            return NULL;
    }
    if (missing.length) {
        error_set(
            error, ERROR_FAILED,
            "%s%s, or bring the files in a folder and name it with --mirror or in HPCBUILD_MIRROR",
            buffer_text(&missing), fetch_hint(&project->runtime->fetcher));
        return NULL;
    }
    recipe_digests_record(project, graph);
    if (graph->request->base)
        recipe_digests_record(project->base, graph->request->base);
    return sources;
}

struct chosen_source sources_foresee(const struct project *project, const struct node *node)
{
    const struct fetcher *fetcher = &project->runtime->fetcher;
    const struct lock *lock = node->in_base ? project->base->lock : project->lock;
    const struct node *original = node->in_base ? node->in_base : node;
    struct chosen_source first =
        source_foresee(fetcher, node->release, lock_source(lock, original));
    second_source_list seconds = second_sources_of(project->arena, original);
    FOR_EACH (second, seconds) {
        const char *locked = lock_second_source(lock, original, (*second)->name);
        PUSH(project->arena, first.seconds, second_source_foresee(fetcher, *second, locked));
    }
    return first;
}
