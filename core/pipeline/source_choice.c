#include "pipeline/source_choice.h"

#include "fetch/apt.h"
#include "fetch/downloads.h"
#include "fetch/url.h"
#include "model/version.h"
#include "store/gc_guard.h"
#include "util/path.h"

typedef VECTOR(const struct source *) source_list;

struct candidates {
    source_list sources;
    const char *wanted; // the locked digest, if these sources list it; else NULL
};

// The sources that list the locked digest. A digest that no source lists is a local path's. If
// the release has no such path either, the recipe has changed, and every source is allowed again.
static struct candidates allowed_sources(struct arena *arena, const struct release *release,
                                         const char *locked)
{
    source_list matching = {0}, without_checksum = {0}, all = {0};
    FOR_EACH (source, release->sources) {
        PUSH(arena, all, source);
        if (locked && !source_digest(source))
            PUSH(arena, without_checksum, source);
        else if (source_has_digest(source, locked))
            PUSH(arena, matching, source);
    }
    if (matching.count)
        return (struct candidates){matching, locked};
    return (struct candidates){without_checksum.count ? without_checksum : all, NULL};
}

// The first source that needs no fetching, or NULL. A fallback in the downloads was chosen by an
// earlier run, so it counts. A fallback on a local path counts only after upstream has failed.
static const struct source *first_on_this_host(const struct fetcher *fetcher, source_list sources,
                                               const char *wanted)
{
    FOR_EACH (source, sources)
        if (source_is_used_in_place(*source)
                ? source == sources.items && path_exists((*source)->location)
                : downloads_find(fetcher, *source, wanted) != NULL)
            return *source;
    return NULL;
}

static enum attempt take_in_place(struct source_lookup *lookup, const struct source *source,
                                  struct chosen_source *chosen, struct error *error)
{
    if (!path_exists(source->location)) {
        lookup_add_miss(lookup, source->location, "there is no such file or folder");
        return ATTEMPT_MISSED;
    }
    bool good = source_hash_in_place(lookup->fetcher, source, chosen, error) &&
                (!source->sha256 ||
                 lookup_check_digest(lookup, source, source->location, chosen->digest, error));
    return good ? ATTEMPT_DONE : ATTEMPT_STOPPED;
}

static enum attempt take(struct source_lookup *lookup, const struct source *source,
                         struct chosen_source *chosen, struct error *error)
{
    struct fetcher *fetcher = lookup->fetcher;
    if (source_is_used_in_place(source))
        return take_in_place(lookup, source, chosen, error);
    const char *digest = downloads_find(fetcher, source, lookup->wanted);
    if (!digest || !gc_keep(fetcher->home, downloads_path(fetcher, digest))) {
        enum attempt result = downloads_fill(lookup, source, error);
        if (result != ATTEMPT_DONE)
            return result;
        digest = downloads_find(fetcher, source, lookup->wanted);
    }
    *chosen = (struct chosen_source){source, digest, .path = downloads_path(fetcher, digest)};
    return ATTEMPT_DONE;
}

// Upstream gets less time only if this host could really use a later source.
static bool has_usable_source_after(struct arena *arena, source_list sources, size_t index)
{
    for (size_t i = index + 1; i < sources.count; i++) {
        const struct source *source = sources.items[i];
        if (source->kind == SOURCE_APT
                ? apt_is_installed(arena)
                : source->kind != SOURCE_PATH || path_exists(source->location))
            return true;
    }
    return false;
}

static enum attempt take_first(struct source_lookup *lookup, source_list sources,
                               struct chosen_source *chosen, struct error *error)
{
    const struct source *present = first_on_this_host(lookup->fetcher, sources, lookup->wanted);
    if (present)
        return take(lookup, present, chosen, error);
    for (size_t i = 0; i < sources.count; i++) {
        lookup->has_alternative = has_usable_source_after(lookup->fetcher->arena, sources, i);
        enum attempt result = take(lookup, sources.items[i], chosen, error);
        if (result != ATTEMPT_MISSED)
            return result;
    }
    return ATTEMPT_MISSED;
}

static bool lists_several(source_list sources)
{
    FOR_EACH (source, sources)
        if ((*source)->checksums.count > 1)
            return true;
    return false;
}

// Equal bytes must give an equal build, whichever of their sources answered.
static const struct source *first_with_digest(const struct release *release,
                                              const struct chosen_source *chosen)
{
    FOR_EACH (source, release->sources)
        if (source_has_digest(source, chosen->digest))
            return source;
    return chosen->source;
}

// Downloads are kept by checksum. So a checksum that was copied from an older release would build
// the old code under the new version.
static bool check_own_checksum(const struct node *node, const struct chosen_source *chosen,
                               struct error *error)
{
    const struct source *source = chosen->source;
    if (source->kind != SOURCE_URL)
        return true;
    FOR_EACH (release, node->recipe->releases)
        FOR_EACH (other, release->sources)
            if (version_compare(release->version, node->version) < 0 &&
                source_has_digest(other, chosen->digest) &&
                text_equal(other->inside, source->inside) &&
                !text_equal(other->location, source->location))
                return origin_error(
                    error, node->release->origin,
                    "%s %s has another url than %s, but the same sha256; give "
                    "the one that sha256sum prints for its own archive, or the same url",
                    node->id, node->version, release->version);
    return true;
}

// Sets `replaced` if the locked upload is gone, so that any other that the recipe lists would do.
static bool look_up(struct source_lookup *lookup, source_list sources, struct chosen_source *chosen,
                    bool *replaced, struct error *error)
{
    struct fetcher *fetcher = lookup->fetcher;
    enum attempt result = take_first(lookup, sources, chosen, error);
    *replaced = result == ATTEMPT_MISSED && lookup->wanted && lists_several(sources);
    lookup->wanted = NULL;
    if (*replaced)
        result = take_first(lookup, sources, chosen, error);
    if (lookup->started)
        progress_report(fetcher->progress, PROGRESS_DONE, lookup->subject, "%s",
                        result == ATTEMPT_DONE ? "fetched" : "failed");
    fetcher->absent = result == ATTEMPT_MISSED;
    if (fetcher->absent)
        error_set(error, ERROR_FAILED, "cannot fetch %s (%s)%s", lookup->title,
                  origin_text(fetcher->arena, lookup->origin), lookup_misses(lookup));
    return result == ATTEMPT_DONE;
}

bool source_fetch(struct fetcher *fetcher, const struct node *node, const char *locked,
                  struct chosen_source *chosen, struct error *error)
{
    struct arena *arena = fetcher->arena;
    const struct release *release = node->release;
    struct candidates allowed = allowed_sources(arena, release, locked);
    struct source_lookup lookup = {
        .fetcher = fetcher,
        .subject = node->id,
        .title = text_format(arena, "%s %s", node->id, node->version),
        .origin = release->origin,
        .wanted = allowed.wanted,
    };
    bool replaced;
    if (!look_up(&lookup, allowed.sources, chosen, &replaced, error) ||
        !check_own_checksum(node, chosen, error))
        return false;
    chosen->source = first_with_digest(release, chosen);
    if (text_equal(chosen->digest, locked))
        return true;
    if (replaced)
        progress_report(fetcher->progress, PROGRESS_NOTE, lookup.title,
                        "the locked upload, %s, cannot be had; the recipe also accepts %s%s",
                        locked, chosen->digest, lookup_misses(&lookup));
    else if (chosen->source != release->sources.items)
        progress_report(fetcher->progress, PROGRESS_NOTE, lookup.title,
                        "using the fallback %s, whose bytes differ from upstream's%s",
                        source_text(arena, chosen->source), lookup_misses(&lookup));
    return true;
}

static const struct source *likeliest(const struct fetcher *fetcher, struct candidates allowed)
{
    const struct source *present = first_on_this_host(fetcher, allowed.sources, allowed.wanted);
    if (present)
        return present;
    FOR_EACH (source, allowed.sources)
        if (!fetcher->distro_only || url_is_local((*source)->location))
            return *source;
    return allowed.sources.items[0];
}

struct chosen_source source_foresee(const struct fetcher *fetcher, const struct release *release,
                                    const char *locked)
{
    struct candidates allowed = allowed_sources(fetcher->arena, release, locked);
    const struct source *source = likeliest(fetcher, allowed);
    const char *digest = allowed.wanted ? allowed.wanted : downloads_find(fetcher, source, NULL);
    struct chosen_source chosen = {source, digest ? digest : source_digest(source),
                                   .path = source->location};
    AUTO_ERROR struct error absent = {0};
    if (!chosen.digest)
        source_hash_in_place(fetcher, source, &chosen, &absent);
    chosen.source = first_with_digest(release, &chosen);
    return chosen;
}

bool second_source_fetch(struct fetcher *fetcher, const struct node *node,
                         const struct second_source *second, const char *locked,
                         struct chosen_source *chosen, struct error *error)
{
    source_list sources = {0};
    PUSH(fetcher->arena, sources, &second->source);
    struct source_lookup lookup = {
        .fetcher = fetcher,
        .subject = node->id,
        .title = text_format(fetcher->arena, "the source \"%s\" of %s", second->name, node->id),
        .origin = second->origin,
        .wanted = source_has_digest(&second->source, locked) ? locked : NULL,
    };
    bool replaced;
    if (!look_up(&lookup, sources, chosen, &replaced, error))
        return false;
    chosen->second = second;
    return true;
}

struct chosen_source second_source_foresee(const struct fetcher *fetcher,
                                           const struct second_source *second, const char *locked)
{
    struct release release = {0};
    PUSH(fetcher->arena, release.sources, second->source);
    struct chosen_source chosen = source_foresee(fetcher, &release, locked);
    chosen.second = second;
    return chosen;
}
