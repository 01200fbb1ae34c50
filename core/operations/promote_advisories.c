#include "operations/promote_advisories.h"

#include "repository/updateinfo.h"

// Whether TO has a release with the fix that FROM never had.
static bool has_hotfix(const struct promotion *promotion, const struct package_advisory *advisory)
{
    FOR_EACH (entry, promotion->to.repository.record->packages)
        if (text_equal(entry->name, advisory->package) && entry->files.count &&
            !entry_is_affected(entry, advisory) &&
            !record_counterpart(promotion->from.record, entry))
            return true;
    return false;
}

static bool is_older_than_all_in(const struct record *record, const struct record_entry *release)
{
    FOR_EACH (entry, record->packages)
        if (text_equal(entry->name, release->name) && entry_compare(entry, release) <= 0)
            return false;
    return true;
}

// Whether FROM had an affected release before TO began. TO may since have taken over its nodes.
static bool was_shipped_earlier(const struct promotion *promotion,
                                const struct package_advisory *advisory)
{
    FOR_EACH (release, promotion->from.record->packages)
        if (entry_is_affected(release, advisory) &&
            is_older_than_all_in(promotion->to.repository.record, release))
            return true;
    return false;
}

static package_advisories merged_advisories(const struct promotion *promotion)
{
    const struct record *from = promotion->from.record;
    struct arena *arena = promotion->from.arena;
    package_advisories merged = from->advisories;
    UNSHARE(arena, merged);
    FOR_EACH (advisory, merged)
        advisory->shipped_earlier |= was_shipped_earlier(promotion, advisory);
    FOR_EACH (advisory, promotion->to.repository.record->advisories)
        if (!record_advisory(from, advisory->package, advisory->name) &&
            has_hotfix(promotion, advisory))
            PUSH(arena, merged, *advisory);
    return merged;
}

// FROM is nearer to the recipes, so its knowledge is the newer.
void promote_copy_advisories(struct promotion *promotion)
{
    const struct record *from = promotion->from.record;
    struct record *record = &promotion->to.publication.record;
    bool knows_advisories = from->format >= 3;
    FOR_EACH (entry, record->packages) {
        const struct record_entry *release = record_counterpart(from, entry);
        if (release && knows_advisories)
            entry->spared_from = release->spared_from;
        if (release && entry->files.count &&
            (release->files.count || release->open_advisories.count))
            entry->open_advisories = release->open_advisories;
    }
    package_advisories merged = merged_advisories(promotion);
    FOR_EACH (release, from->packages)
        if (release->current && knows_advisories)
            record_set_advisories(promotion->from.arena, record, release->name, merged);
}

const char *promote_find_lost_fix(const struct promotion *promotion,
                                  const struct record_entry *next)
{
    const struct record *before = promotion->to.repository.record;
    FOR_EACH (advisory, promotion->to.publication.record.advisories) {
        const struct package_advisory *known =
            record_advisory(before, advisory->package, advisory->name);
        if (known && entry_is_affected(next, advisory) && updateinfo_fixing_release(before, known))
            return advisory->name;
    }
    return NULL;
}

void promote_warn_of_advisories(struct promotion *promotion, const struct record_entry *replaced,
                                const struct record_entry *next)
{
    struct arena *arena = promotion->from.arena;
    struct publication *publication = &promotion->to.publication;
    FOR_EACH (name, next->open_advisories)
        PUSH(arena, publication->notes,
             text_format(arena, "warning: %s %s has %s open", next->name, next->version, *name));
    // `open_advisories` has only serious advisories, and none that was declared after FROM deleted
    // the release.
    FOR_EACH (advisory, publication->record.advisories)
        if (replaced && entry_is_affected(next, advisory) &&
            !entry_is_affected(replaced, advisory) &&
            !strings_have(next->open_advisories, advisory->name))
            PUSH(arena, publication->notes,
                 text_format(arena, "warning: %s %s is affected by %s (%s)", next->name,
                             next->version, advisory->name, advisory->severity));
}
