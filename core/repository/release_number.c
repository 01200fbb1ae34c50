#include "repository/release_number.h"

#include "model/version.h"
#include "util/hash.h"

enum { LOCKED_DIGEST_LENGTH = 16 };

// Two versions that rpm takes for equal, such as 1.0 and 1.00, share their release numbers. The
// epoch is ignored, since a file's name lacks it.
static int highest_number(const struct record *record, const struct source_package *package)
{
    int highest = 0;
    FOR_EACH (entry, record->packages)
        if (entry->number > highest && text_equal(entry->name, package->name) &&
            version_compare(entry->version, package->version) == 0)
            highest = entry->number;
    return highest;
}

static strings subpackages_in_record(struct arena *arena, const struct record *record,
                                     const char *name)
{
    strings subpackages = {0};
    FOR_EACH (entry, record->packages) {
        if (!text_equal(entry->name, name))
            continue;
        strings names = entry_rpm_names(arena, entry);
        strings_add_all(arena, &names, entry->published_subpackages);
        FOR_EACH (each, names)
            if (!text_equal(*each, name) && !record_current(record, *each))
                strings_add_once(arena, &subpackages, *each);
    }
    return subpackages;
}

bool release_number_choose(struct arena *arena, const struct record *record,
                           struct locked_release locked, bool fresh, struct source_package *package)
{
    int in_record = highest_number(record, package);
    bool lock_has_version =
        locked.version && version_compare(locked.version, package->version) == 0;
    int in_lock = lock_has_version ? locked.number : 0;
    int highest = in_record > in_lock ? in_record : in_lock;
    bool may_keep = !fresh && highest >= package->release_min;

    const struct record_entry *current = record_current(record, package->name);
    package->number = highest;
    if (may_keep && release_in_record(record, package)) {
        package->published_subpackages = current->published_subpackages;
        package->changelog = current->changelog;
        return false;
    }

    strings known = {0}, published = subpackages_in_record(arena, record, package->name);
    strings_add_all(arena, &known, locked.subpackages);
    strings_add_all(arena, &known, locked.published_subpackages);
    bool lock_knows_all = true;
    FOR_EACH (name, published)
        lock_knows_all &= strings_have(known, *name);
    // The lock may know a release that this repository lacks: in a clean checkout, or if the
    // release went to another --out.
    if (may_keep && in_lock > in_record && lock_knows_all && text_equal(locked.key, package->key) &&
        text_equal(locked.version, package->version)) {
        package->published_subpackages = locked.published_subpackages;
        package->changelog = locked.changelog;
        return false;
    }

    package->number = highest < package->release_min ? package->release_min : highest + 1;
    FOR_EACH (name, known)
        if (!record_current(record, *name))
            strings_add_once(arena, &published, *name);
    strings_sort(&published);
    package->published_subpackages = published;
    return true;
}

struct record_entry *release_in_record(const struct record *record,
                                       const struct source_package *package)
{
    struct record_entry *entry = record_current(record, package->name);
    bool same = entry && entry->number == package->number && text_equal(entry->key, package->key) &&
                text_equal(entry->version, package->version);
    return same ? entry : NULL;
}

struct locked_release release_for_lock(struct arena *arena, const struct record_entry *entry)
{
    struct buffer digests = {.arena = arena};
    FOR_EACH (rpm, entry->rpms)
        hash_field(&digests, rpm->file, rpm->digest);
    const char *digest = hash_text(arena, buffer_text(&digests));
    struct locked_release release = {.version = entry->version,
                                     .key = entry->key,
                                     .number = entry->number,
                                     .digest = text_slice(arena, digest, LOCKED_DIGEST_LENGTH),
                                     .published_subpackages = entry->published_subpackages,
                                     .changelog = entry->changelog};
    strings names = entry_rpm_names(arena, entry);
    FOR_EACH (name, names)
        if (!text_equal(*name, entry->name))
            PUSH(arena, release.subpackages, *name);
    return release;
}
