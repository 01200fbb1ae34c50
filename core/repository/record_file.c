// Reads and writes hpcbuild.json.
#include "repository/record.h"
#include "util/json.h"
#include "util/map.h"
#include "util/path.h"

#include <string.h>

enum { LARGEST_NUMBER = 999999999 };

// Files are written and removed under names from the record, so none may lead out of the folder.
static bool is_plain_name(const char *name)
{
    return name && *name && *name != '.' && !strchr(name, '/');
}

static bool are_plain_names(strings names)
{
    FOR_EACH (name, names)
        if (!is_plain_name(*name))
            return false;
    return true;
}

static long long number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

// Reads the fields that every format has.
static bool read_identity(struct arena *arena, const json_t *object, struct record_entry *entry)
{
    long long number = number_at(object, "release");
    *entry = (struct record_entry){
        .name = text_copy(arena, json_text(object, "name")),
        .version = text_copy(arena, json_text(object, "version")),
        .key = text_copy(arena, json_text(object, "key")),
        .number = (int)number,
        .epoch = (int)number_at(object, "epoch"),
        .revision = number_at(object, "revision"),
        .details = NEW(arena, struct release_details),
    };
    return is_plain_name(entry->name) && is_plain_name(entry->version) &&
           is_plain_name(entry->key) && number >= 1 && number <= LARGEST_NUMBER;
}

static bool read_entry(struct arena *arena, const json_t *object, struct record *record)
{
    struct record_entry entry;
    if (!read_identity(arena, object, &entry))
        return false;
    entry.release = text_copy(arena, json_text(object, "rpm_release"));
    entry.date = number_at(object, "date");
    entry.site_named = json_is_true(json_object_get(object, "site_named"));
    entry.withdrawn = json_is_true(json_object_get(object, "withdrawn"));
    entry.details_digest = text_copy(arena, json_text(object, "details_sha256"));
    entry.published_subpackages = json_texts_at(arena, object, "published_subpackages");
    entry.open_advisories = json_texts_at(arena, object, "open_advisories");
    entry.spared_from = json_texts_at(arena, object, "spared_from");
    if (!changelog_read(arena, json_object_get(object, "changelog"), &entry.changelog))
        return false;
    const char *file;
    json_t *rpm;
    json_object_foreach (json_object_get(object, "rpms"), file, rpm) {
        const char *name = text_copy(arena, file);
        if (!is_plain_name(name))
            return false;
        PUSH(arena, entry.rpms,
             {name, text_copy(arena, json_text(rpm, "sha256")), number_at(rpm, "size")});
        if (!json_is_true(json_object_get(rpm, "deleted")))
            PUSH(arena, entry.files, name);
    }
    PUSH(arena, record->packages, entry);
    return is_plain_name(entry.release);
}

// Finds the current releases. False if a publication names a release that the record lacks.
static bool mark_current(struct record *record)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct map by_id = {0};
    FOR_EACH (entry, record->packages) {
        entry->current = false;
        map_put(arena, &by_id, entry_id(arena, entry), entry);
    }
    FOR_EACH (publication, record->publications)
        FOR_EACH (id, publication->added)
            if (!map_get(&by_id, *id))
                return false;
    entry_list current = record_state_at(arena, record, record->publications.count);
    FOR_EACH (entry, current)
        (*entry)->current = true;
    return true;
}

static bool read_rpm_folders(struct arena *arena, const json_t *top, struct record *record)
{
    record->rpm_folder = text_copy(arena, json_text(top, "rpm_folder"));
    record->superseded_folders = json_texts_at(arena, top, "superseded_folders");
    FOR_EACH (folder, record->superseded_folders)
        if (!text_equal(*folder, ".") && !is_plain_name(*folder))
            return false;
    return !record->rpm_folder || is_plain_name(record->rpm_folder);
}

static void read_folders(struct arena *arena, json_t *by_package, bool link, struct record *record)
{
    const char *key;
    json_t *array;
    json_object_foreach (by_package, key, array) {
        const char *package = text_copy(arena, key);
        strings paths = json_texts(arena, array);
        FOR_EACH (path, paths)
            PUSH(arena, record->folders, {*path, package, link});
    }
}

static bool read_advisory(struct arena *arena, const json_t *object, struct record *record)
{
    struct package_advisory advisory = {
        .name = text_copy(arena, json_text(object, "name")),
        .package = text_copy(arena, json_text(object, "package")),
        .severity = text_copy(arena, json_text(object, "severity")),
        .about = text_copy(arena, json_text(object, "about")),
        .see = text_copy(arena, json_text(object, "see")),
        .shipped_earlier = json_is_true(json_object_get(object, "shipped_earlier")),
    };
    size_t index;
    json_t *interval;
    json_array_foreach (json_object_get(object, "versions"), index, interval)
        PUSH(arena, advisory.versions,
             {text_copy(arena, json_text(interval, "from")),
              text_copy(arena, json_text(interval, "below"))});
    PUSH(arena, record->advisories, advisory);
    return advisory.name && advisory.package && advisory.severity;
}

// Format 2 is format 3 with fewer fields.
static bool read_current_format(struct arena *arena, const json_t *top, struct record *record)
{
    size_t index;
    json_t *object;
    record->variant = text_copy(arena, json_text(top, "variant"));
    record->target = text_copy(arena, json_text(top, "target"));
    record->base = text_copy(arena, json_text(top, "base"));
    json_array_foreach (json_object_get(top, "packages"), index, object)
        if (!read_entry(arena, object, record))
            return false;
    json_array_foreach (json_object_get(top, "publications"), index, object)
        PUSH(arena, record->publications,
             {.time_ms = number_at(object, "time_ms"),
              .recipes = json_texts_at(arena, object, "recipes"),
              .added = json_texts_at(arena, object, "added"),
              .dropped = json_texts_at(arena, object, "dropped"),
              .action = text_copy(arena, json_text(object, "action"))});
    json_array_foreach (json_object_get(top, "advisories"), index, object)
        if (!read_advisory(arena, object, record))
            return false;
    read_folders(arena, json_object_get(top, "folders"), false, record);
    read_folders(arena, json_object_get(top, "folder_links"), true, record);
    return record->variant && record->target && record->publications.count &&
           (!record->base || name_is_valid(record->base)) && read_rpm_folders(arena, top, record) &&
           mark_current(record);
}

// Format 1 has the release only inside its file names, as in NAME-VERSION-RELEASE.ARCH.rpm.
static const char *release_in_format_1(struct arena *arena, const struct record_entry *entry)
{
    const char *start = text_format(arena, "%d.h%s", entry->number, entry->key);
    const char *in_name = entry->files.count ? strstr(entry->files.items[0], start) : NULL;
    if (!in_name || !text_ends(in_name, ".rpm"))
        return start;
    char *release = text_slice(arena, in_name, strlen(in_name) - strlen(".rpm"));
    char *arch = strrchr(release, '.');
    if (arch)
        *arch = '\0';
    return release;
}

static bool read_entry_of_format_1(struct arena *arena, json_t *object, struct record *record)
{
    struct record_entry entry;
    if (!read_identity(arena, object, &entry))
        return false;
    entry.files = json_texts_at(arena, object, "files");
    strings_sort(&entry.files);
    FOR_EACH (file, entry.files)
        PUSH(arena, entry.rpms, {.file = *file});
    entry.release = release_in_format_1(arena, &entry);
    PUSH(arena, record->packages, entry);
    return are_plain_names(entry.files) && details_read_summary(arena, object, entry.details);
}

static int by_revision(const void *left, const void *right)
{
    const struct record_entry *one = left, *other = right;
    if (one->revision != other->revision)
        return one->revision < other->revision ? -1 : 1;
    int order = strcmp(one->name, other->name);
    return order ? order : entry_compare(one, other);
}

// Format 1 has no publications. The releases that came with one revision of the index make one.
// Its current release is the last of each name in the file, which after going back is an old one.
static bool read_format_1(struct arena *arena, const json_t *top, struct record *record)
{
    size_t index;
    json_t *object;
    json_array_foreach (json_object_get(top, "packages"), index, object)
        if (!read_entry_of_format_1(arena, object, record))
            return false;
    struct map last_in_file = {0};
    FOR_EACH (entry, record->packages)
        map_put(arena, &last_in_file, entry->name, entry_id(arena, entry));
    SORT(record->packages, by_revision);
    FOR_EACH (entry, record->packages) {
        if (entry == record->packages.items || entry[-1].revision != entry->revision)
            PUSH(arena, record->publications, {0});
        struct record_publication *last =
            &record->publications.items[record->publications.count - 1];
        PUSH(arena, last->added, entry_id(arena, entry));
    }
    mark_current(record);
    struct record_publication going_back = {0};
    FOR_EACH (entry, record->packages)
        if (!entry->current &&
            text_equal(map_get(&last_in_file, entry->name), entry_id(arena, entry)))
            PUSH(arena, going_back.added, entry_id(arena, entry));
    if (going_back.added.count)
        PUSH(arena, record->publications, going_back);
    return mark_current(record);
}

static const char *find_unknown(json_t *object, strings known)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (!strings_have(known, key))
            return key;
    return NULL;
}

// Writing the record back would lose a field that this hpcbuild does not know.
static const char *find_unknown_field(struct arena *arena, json_t *top)
{
    strings of_record = text_split(arena,
                                   "format variant target revision repomd_sha256 repodata signer "
                                   "packages publications folders folder_links rpm_folder "
                                   "superseded_folders base advisories",
                                   " ");
    strings of_entry = text_split(arena,
                                  "name version key release rpm_release epoch date revision rpms "
                                  "details_sha256 site_named withdrawn published_subpackages "
                                  "open_advisories spared_from changelog",
                                  " ");
    strings of_publication = text_split(arena, "number time_ms recipes added dropped action", " ");
    const char *unknown = find_unknown(top, of_record);
    size_t index;
    json_t *object;
    json_array_foreach (json_object_get(top, "packages"), index, object)
        unknown = unknown ? unknown : find_unknown(object, of_entry);
    json_array_foreach (json_object_get(top, "publications"), index, object)
        unknown = unknown ? unknown : find_unknown(object, of_publication);
    return unknown;
}

bool record_read(struct arena *arena, const char *path, const char *shown, struct record *record,
                 struct error *error)
{
    *record = (struct record){0};
    if (!path_exists(path))
        return true;
    // There is no limit of size, since a record of format 1 can be very large.
    json_error_t fault;
    json_auto_t *top = json_load_file(path, JSON_REJECT_DUPLICATES, &fault);
    long long format = number_at(top, "format");
    if (format > RECORD_FORMAT)
        return error_set(error, ERROR_INPUT,
                         "%s:1: this repository record has format %lld, and this hpcbuild reads up "
                         "to %d; upgrade hpcbuild",
                         shown, format, RECORD_FORMAT);
    const char *unknown = format > 1 ? find_unknown_field(arena, top) : NULL;
    if (unknown)
        return error_set(error, ERROR_INPUT,
                         "%s:1: this hpcbuild does not know the field \"%s\"; upgrade hpcbuild",
                         shown, unknown);
    record->format = (int)format;
    record->revision = number_at(top, "revision");
    record->index_digest = text_copy(arena, json_text(top, "repomd_sha256"));
    record->signer = text_copy(arena, json_text(top, "signer"));
    record->metadata = json_texts_at(arena, top, "repodata");
    if (format >= 1 && json_is_array(json_object_get(top, "packages")) &&
        are_plain_names(record->metadata) &&
        (format == 1 ? read_format_1(arena, top, record) : read_current_format(arena, top, record)))
        return true;
    return error_set(error, ERROR_INPUT,
                     "%s:%d: this is not as hpcbuild wrote it%s; restore it from a copy of the "
                     "repository, or publish to a new --out",
                     shown, top || fault.line < 1 ? 1 : fault.line,
                     top ? "" : text_format(arena, " (%s)", fault.text));
}

static void set_flag(json_t *object, const char *key, bool on)
{
    if (on)
        json_object_set_new(object, key, json_true());
}

static void set_list(json_t *object, const char *key, strings list)
{
    if (list.count)
        json_object_set_new(object, key, json_strings(list));
}

static json_t *entry_json(const struct record_entry *entry)
{
    json_t *rpms = json_object();
    FOR_EACH (rpm, entry->rpms) {
        json_t *object = json_section(rpms, rpm->file);
        json_set_text(object, "sha256", rpm->digest);
        json_object_set_new(object, "size", json_integer(rpm->size));
        set_flag(object, "deleted", !strings_have(entry->files, rpm->file));
    }
    json_t *object = json_pack(
        "{ss ss ss ss si si sI sI so}", "name", entry->name, "version", entry->version, "key",
        entry->key, "rpm_release", entry->release, "release", entry->number, "epoch", entry->epoch,
        "date", (json_int_t)entry->date, "revision", (json_int_t)entry->revision, "rpms", rpms);
    json_set_text(object, "details_sha256", entry->details_digest);
    set_flag(object, "site_named", entry->site_named);
    set_flag(object, "withdrawn", entry->withdrawn);
    set_list(object, "published_subpackages", entry->published_subpackages);
    set_list(object, "open_advisories", entry->open_advisories);
    set_list(object, "spared_from", entry->spared_from);
    if (entry->changelog.count && (entry->current || entry->files.count))
        json_object_set_new(object, "changelog", changelog_json(entry->changelog));
    return object;
}

static json_t *advisories_json(const struct record *record)
{
    json_t *array = json_array();
    FOR_EACH (advisory, record->advisories) {
        json_t *versions = json_array();
        FOR_EACH (interval, advisory->versions)
            json_array_append_new(
                versions, json_pack("{ss? ss?}", "from", interval->from, "below", interval->below));
        json_t *object =
            json_pack("{ss ss ss so}", "name", advisory->name, "package", advisory->package,
                      "severity", advisory->severity, "versions", versions);
        json_set_text(object, "about", advisory->about);
        json_set_text(object, "see", advisory->see);
        set_flag(object, "shipped_earlier", advisory->shipped_earlier);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *all_about_advisories(const struct record *record)
{
    json_t *all = json_pack("[o]", advisories_json(record));
    FOR_EACH (entry, record->packages) {
        json_array_append_new(all, json_strings(entry->open_advisories));
        json_array_append_new(all, json_strings(entry->spared_from));
    }
    return all;
}

bool record_has_same_advisories(const struct record *one, const struct record *other)
{
    json_auto_t *left = all_about_advisories(one), *right = all_about_advisories(other);
    return json_equal(left, right);
}

static json_t *publication_json(const struct record_publication *publication, size_t number)
{
    json_t *object =
        json_pack("{si sI}", "number", (int)number, "time_ms", (json_int_t)publication->time_ms);
    set_list(object, "recipes", publication->recipes);
    set_list(object, "added", publication->added);
    set_list(object, "dropped", publication->dropped);
    json_set_text(object, "action", publication->action);
    return object;
}

static json_t *folders_json(const struct record *record, bool link)
{
    json_t *by_package = json_object();
    FOR_EACH (folder, record->folders) {
        if (folder->link != link)
            continue;
        if (!json_object_get(by_package, folder->package))
            json_object_set_new(by_package, folder->package, json_array());
        json_array_append_new(json_object_get(by_package, folder->package),
                              json_string(folder->path));
    }
    return by_package;
}

bool record_write(const struct record *record, const char *path, struct error *error)
{
    json_t *packages = json_array(), *publications = json_array();
    FOR_EACH (entry, record->packages)
        json_array_append_new(packages, entry_json(entry));
    for (size_t i = 0; i < record->publications.count; i++)
        json_array_append_new(publications,
                              publication_json(&record->publications.items[i], i + 1));
    json_auto_t *top = json_pack(
        "{si ss ss sI ss so so}", "format", RECORD_FORMAT, "variant", record->variant, "target",
        record->target, "revision", (json_int_t)record->revision, "repomd_sha256",
        record->index_digest, "packages", packages, "publications", publications);
    json_object_set_new(top, "repodata", json_strings(record->metadata));
    json_object_set_new(top, "folders", folders_json(record, false));
    json_object_set_new(top, "folder_links", folders_json(record, true));
    if (record->advisories.count)
        json_object_set_new(top, "advisories", advisories_json(record));
    json_set_text(top, "base", record->base);
    json_set_text(top, "signer", record->signer);
    json_set_text(top, "rpm_folder", record->rpm_folder);
    set_list(top, "superseded_folders", record->superseded_folders);
    return json_write(path, top, error);
}
