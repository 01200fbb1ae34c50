#include "operations/promote_selection.h"

#include <string.h>

// --only takes a release by its RPM's name, its id such as "openmpi:5%intel", or the bare name in
// that id.
static strings names_for_only(struct arena *arena, const struct record_entry *entry)
{
    strings names = {0};
    const char *id = entry->details->package;
    PUSH(arena, names, entry->name);
    if (id)
        STRINGS_ADD(arena, &names, id, text_slice(arena, id, strcspn(id, ":%")));
    return names;
}

static bool meets(const struct record_entry *provider, const struct record_need *need)
{
    if (!provider)
        return false;
    if (!need->range.count)
        return true;
    FOR_EACH (feature, need->features)
        if (!strings_have(provider->details->features, *feature))
            return false;
    const char *prefix = provider->details->prefix;
    return provider->epoch == need->epoch && range_contains(need->range, provider->version) &&
           (!prefix || !need->prefix || text_equal(prefix, need->prefix));
}

// Whether `network` is a package of network settings that has something that `entry` requires,
// and that TO's release of it lacks.
static bool has_missing_settings(const struct record *to, const struct record_entry *network,
                                 const struct record_entry *entry)
{
    if (network->details->package)
        return false;
    const struct record_entry *present = record_current(to, network->name);
    FOR_EACH (capability, network->details->features)
        FOR_EACH (rpm, entry->details->rpms)
            if (strings_have(rpm->header.requires, *capability) &&
                !(present && strings_have(present->details->features, *capability)))
                return true;
    return false;
}

static bool is_needed(const struct record *to, const struct record_entry *provider,
                      const struct record_entry *entry)
{
    FOR_EACH (need, entry->details->needs)
        if (text_equal(need->name, provider->name) && !meets(record_current(to, need->name), need))
            return true;
    return has_missing_settings(to, provider, entry);
}

static void choose(struct promotion *promotion, struct record_entry *entry)
{
    FOR_EACH (chosen, promotion->chosen)
        if (*chosen == entry)
            return;
    PUSH(promotion->from.arena, promotion->chosen, entry);
    FOR_EACH (provider, promotion->state)
        if (is_needed(promotion->to.repository.record, *provider, entry))
            choose(promotion, *provider);
}

bool promote_select(struct promotion *promotion, strings *known, struct error *error)
{
    struct arena *arena = promotion->from.arena;
    if (!repository_load_current(&promotion->to.repository, error))
        return false;
    FOR_EACH (entry, promotion->state)
        if (!repository_load_details(&promotion->from, *entry, error))
            return false;
    FOR_EACH (entry, promotion->state) {
        strings names = names_for_only(arena, *entry);
        strings_add_all(arena, known, names);
        FOR_EACH (name, names)
            if (strings_have(promotion->to.options->only, *name))
                choose(promotion, *entry);
    }
    return true;
}
