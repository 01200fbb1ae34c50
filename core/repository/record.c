#include "repository/record.h"

#include "model/version.h"
#include "util/map.h"
#include "util/path.h"

#include <string.h>
#include <time.h>

long long record_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

struct record_entry *record_current(const struct record *record, const char *name)
{
    FOR_EACH (entry, record->packages)
        if (entry->current && text_equal(entry->name, name))
            return entry;
    return NULL;
}

struct record_entry *record_counterpart(const struct record *record,
                                        const struct record_entry *release)
{
    FOR_EACH (entry, record->packages)
        if (text_equal(entry->release, release->release) &&
            text_equal(entry->name, release->name) && text_equal(entry->version, release->version))
            return entry;
    return NULL;
}

entry_list record_current_releases(struct arena *arena, const struct record *record)
{
    entry_list current = {0};
    FOR_EACH (entry, record->packages)
        if (entry->current)
            PUSH(arena, current, entry);
    return current;
}

static int by_name_and_package(const void *left, const void *right)
{
    const struct package_advisory *one = left, *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->package, other->package);
}

const struct package_advisory *record_advisory(const struct record *record, const char *package,
                                               const char *name)
{
    FOR_EACH (advisory, record->advisories)
        if (text_equal(advisory->package, package) && text_equal(advisory->name, name))
            return advisory;
    return NULL;
}

void record_set_advisories(struct arena *arena, struct record *record, const char *package,
                           package_advisories advisories)
{
    package_advisories all = {0};
    FOR_EACH (advisory, record->advisories)
        if (!text_equal(advisory->package, package))
            PUSH(arena, all, *advisory);
    FOR_EACH (advisory, advisories) {
        if (!text_equal(advisory->package, package))
            continue;
        const struct package_advisory *known = record_advisory(record, package, advisory->name);
        struct package_advisory renewed = *advisory;
        renewed.shipped_earlier |= known && known->shipped_earlier;
        PUSH(arena, all, renewed);
    }
    SORT(all, by_name_and_package);
    record->advisories = all;
}

entry_list record_state_at(struct arena *arena, const struct record *record, size_t number)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct map by_id = {0}, current = {0};
    FOR_EACH (entry, record->packages)
        map_put(scratch, &by_id, entry_id(scratch, entry), entry);
    for (size_t i = 0; i < number; i++) {
        const struct record_publication *publication = &record->publications.items[i];
        FOR_EACH (name, publication->dropped)
            map_put(scratch, &current, *name, NULL);
        FOR_EACH (id, publication->added) {
            const struct record_entry *entry = map_get(&by_id, *id);
            if (entry)
                map_put(scratch, &current, entry->name, entry);
        }
    }
    entry_list state = {0};
    FOR_EACH (entry, record->packages)
        if (map_get(&current, entry->name) == entry)
            PUSH(arena, state, entry);
    return state;
}

// Notes the entry's RPM names, and tells whether one of them was not in `seen` before.
static bool see_names(struct arena *arena, struct map *seen, strings names)
{
    size_t count = seen->count;
    FOR_EACH (name, names)
        map_put(arena, seen, *name, *name);
    return seen->count > count;
}

entry_list record_entries_for_gate(struct arena *arena, const struct record *record)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct map seen = {0}, seen_in_index = {0};
    entry_list for_gate = {0};
    FOR_EACH (entry, record->packages) {
        if (!entry->current)
            continue;
        strings names = entry_rpm_names(scratch, entry);
        see_names(scratch, &seen, names);
        see_names(scratch, &seen_in_index, names);
        PUSH(arena, for_gate, entry);
    }
    for (size_t i = record->packages.count; i-- > 0;) {
        struct record_entry *entry = &record->packages.items[i];
        strings names = entry_rpm_names(scratch, entry);
        bool is_last = see_names(scratch, &seen, names);
        bool in_index = !entry->withdrawn && entry->files.count;
        if ((in_index && see_names(scratch, &seen_in_index, names)) || is_last)
            PUSH(arena, for_gate, entry);
    }
    return for_gate;
}

bool entry_has_same_rpms(const struct record_entry *one, const struct record_entry *other)
{
    FOR_EACH (rpm, one->rpms)
        FOR_EACH (counterpart, other->rpms)
            if (text_equal(rpm->file, counterpart->file) && rpm->digest && counterpart->digest &&
                !text_equal(rpm->digest, counterpart->digest))
                return false;
    return text_equal(one->name, other->name) && text_equal(one->version, other->version) &&
           text_equal(one->release, other->release);
}

bool record_continues(struct arena *arena, const struct record *later, const struct record *earlier)
{
    if (later->publications.count < earlier->publications.count ||
        later->packages.count < earlier->packages.count)
        return false;
    for (size_t i = 0; i < earlier->publications.count; i++) {
        const struct record_publication *one = &earlier->publications.items[i],
                                        *other = &later->publications.items[i];
        if (one->added.count != other->added.count ||
            !text_equal(strings_join(arena, one->dropped, " "),
                        strings_join(arena, other->dropped, " ")))
            return false;
    }
    for (size_t i = 0; i < earlier->packages.count; i++)
        if (!entry_has_same_rpms(&earlier->packages.items[i], &later->packages.items[i]))
            return false;
    return true;
}

strings record_files(struct arena *arena, const struct record *record)
{
    strings places = {0};
    FOR_EACH (entry, record->packages)
        FOR_EACH (file, entry->files)
            if (!entry->withdrawn)
                PUSH(arena, places, record_rpm_place(arena, record, *file));
    strings_sort(&places);
    return places;
}

strings record_kept_files(struct arena *arena, const struct record *record)
{
    strings places = {0};
    FOR_EACH (entry, record->packages) {
        FOR_EACH (file, entry->files)
            PUSH(arena, places, record_rpm_place(arena, record, *file));
        if (entry->details_digest)
            PUSH(arena, places, entry_details_place(arena, entry));
    }
    return places;
}

strings record_superseded_files(struct arena *arena, const struct record *record)
{
    strings places = {0};
    FOR_EACH (folder, record->superseded_folders) {
        const struct record earlier = {.rpm_folder = text_equal(*folder, ".") ? NULL : *folder};
        FOR_EACH (entry, record->packages)
            FOR_EACH (rpm, entry->rpms)
                PUSH(arena, places, record_rpm_place(arena, &earlier, rpm->file));
    }
    return places;
}

const char *record_rpm_place(struct arena *arena, const struct record *record, const char *file)
{
    const char *place = record_place(arena, file);
    return record->rpm_folder ? path_join(arena, record->rpm_folder, place) : place;
}

const char *record_place(struct arena *arena, const char *file)
{
    if (text_ends(file, ".src.rpm"))
        return path_join(arena, "source", file);
    return strstr(file, "-debuginfo-") ? path_join(arena, "debug", file) : file;
}

const char *entry_id(struct arena *arena, const struct record_entry *entry)
{
    return text_format(arena, "%s-%s-%s", entry->name, entry->version, entry->release);
}

const char *entry_details_place(struct arena *arena, const struct record_entry *entry)
{
    return text_format(arena, "details/%s.json.gz", entry_id(arena, entry));
}

strings entry_rpm_names(struct arena *arena, const struct record_entry *entry)
{
    const char *version = text_format(arena, "-%s-%d.h", entry->version, entry->number);
    strings names = {0};
    FOR_EACH (rpm, entry->rpms) {
        const char *end = strstr(rpm->file, version);
        if (end && record_place(arena, rpm->file) == rpm->file)
            PUSH(arena, names, text_slice(arena, rpm->file, (size_t)(end - rpm->file)));
    }
    return names;
}

bool entry_is_affected(const struct record_entry *entry, const struct package_advisory *advisory)
{
    return text_equal(entry->name, advisory->package) &&
           range_contains(advisory->versions, entry->version) &&
           !strings_have(entry->spared_from, advisory->name);
}

int entry_compare(const struct record_entry *left, const struct record_entry *right)
{
    if (left->epoch != right->epoch)
        return left->epoch - right->epoch;
    int order = version_compare(left->version, right->version);
    return order ? order : left->number - right->number;
}
