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

static bool has_version_in_an_advisory(const struct node *node, const struct record_entry *entry)
{
    FOR_EACH (advisory, node->recipe->advisories)
        if (range_contains(advisory->when.range, entry->version))
            return true;
    return false;
}

bool later_advisories_note(struct publication *publication, const struct node *node,
                           const struct request *variant, struct error *error)
{
    struct repository *repository = publication->repository;
    struct arena *arena = repository->arena;
    for (size_t i = 0; i < repository->record->packages.count; i++) {
        struct record_entry *entry = &publication->record.packages.items[i];
        if (!entry->files.count || !text_equal(entry->name, node->rpm_name))
            continue;
        entry->open_advisories = (strings){0};
        if (!has_version_in_an_advisory(node, entry))
            continue;
        if (!repository_load_details(repository, entry, error))
            return false;
        struct node published = as_published(arena, node, entry);
        advisory_list advisories = advisories_find(arena, &published, variant);
        FOR_EACH (found, advisories)
            if (advisory_bars_publishing(found) && !was_fixed(entry, found->advisory->name))
                PUSH(arena, entry->open_advisories, found->advisory->name);
    }
    return true;
}
