#include "repository/later_advisories.h"

#include "model/advisory.h"
#include "util/hash.h"

#include <string.h>

static bool was_fixed(const struct record_entry *entry, const char *name)
{
    FOR_EACH (advisory, entry->details->advisories)
        if (text_equal(advisory->name, name))
            return text_equal(advisory->state, advisory_state_name(ADVISORY_FIXED));
    return false;
}

// The record has the digest of each patch that went into the release's build.
static bool had_patch(struct arena *arena, const struct record_entry *entry,
                      const struct patch *patch)
{
    AUTO_ERROR struct error unreadable = {0};
    const char *digest = hash_file(arena, patch->path, &unreadable);
    const char *component = entry->details->component;
    return digest && component && strstr(component, digest);
}

// The node as the release had it: with its version, its features and its patches.
static struct node as_published(struct arena *arena, const struct node *node,
                                const struct record_entry *entry)
{
    struct recipe *recipe = NEW(arena, struct recipe);
    *recipe = *node->recipe;
    memset(&recipe->patches, 0, sizeof recipe->patches);
    FOR_EACH (patch, node->recipe->patches)
        if (patch->fixes.count && had_patch(arena, entry, patch))
            PUSH(arena, recipe->patches, *patch);
    struct node published = *node;
    published.recipe = recipe;
    published.version = entry->version;
    UNSHARE(arena, published.features);
    FOR_EACH (feature, published.features)
        feature->on = strings_have(entry->details->features, feature->name);
    return published;
}

advisory_list later_advisories_of(struct arena *arena, const struct node *node,
                                  const struct request *variant, const struct record_entry *entry)
{
    struct node published = as_published(arena, node, entry);
    advisory_list advisories = advisories_find(arena, &published, variant);
    FOR_EACH (found, advisories)
        if (was_fixed(entry, found->advisory->name))
            found->state = ADVISORY_FIXED;
    return advisories;
}

// A name that is declared several times has the versions of all, and the words of the last.
static package_advisories declared_advisories(struct arena *arena, const struct node *node)
{
    package_advisories declared = {0};
    FOR_EACH (advisory, node->recipe->advisories) {
        if (!spec_fits_target(&advisory->when, node->target))
            continue;
        size_t at = 0;
        while (at < declared.count && !text_equal(declared.items[at].name, advisory->name))
            at++;
        if (at == declared.count)
            PUSH(arena, declared, {.name = advisory->name, .package = node->rpm_name});
        struct package_advisory *merged = &declared.items[at];
        merged->severity = severity_name(advisory->severity);
        merged->about = advisory->about;
        merged->see = advisory->see;
        merged->versions = range_union(arena, merged->versions, advisory->when.range);
    }
    return declared;
}

static strings names_for_version(struct arena *arena, package_advisories declared,
                                 const char *version)
{
    strings names = {0};
    FOR_EACH (advisory, declared)
        if (range_contains(advisory->versions, version))
            PUSH(arena, names, advisory->name);
    return names;
}

// `names` are the advisories that have the release's version.
static void judge(struct arena *arena, struct record_entry *entry, strings names,
                  advisory_list advisories)
{
    entry->open_advisories = entry->spared_from = (strings){0};
    FOR_EACH (found, advisories)
        if (advisory_bars_publishing(found))
            PUSH(arena, entry->open_advisories, found->advisory->name);
    FOR_EACH (name, names)
        if (!advisories_affect(advisories, *name))
            PUSH(arena, entry->spared_from, *name);
}

bool later_advisories_note(struct publication *publication, const struct node *node,
                           const struct request *variant, struct error *error)
{
    struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    package_advisories declared = declared_advisories(arena, node);
    record_set_advisories(arena, &publication->record, node->rpm_name, declared);
    FOR_EACH (entry, publication->record.packages) {
        // A deleted release keeps its last judgement, since its patches are no longer known.
        bool is_known = entry->files.count || entry->details->loaded;
        if (!is_known || !text_equal(entry->name, node->rpm_name))
            continue;
        strings names = names_for_version(arena, declared, entry->version);
        if (names.count && !repository_load_details(repository, entry, error))
            return false;
        judge(arena, entry, names,
              names.count ? later_advisories_of(arena, node, variant, entry) : (advisory_list){0});
    }
    return true;
}
