#include "repository/updateinfo.h"

#include "util/file.h"
#include "util/hash.h"
#include "util/markup.h"
#include "util/path.h"

#include <ctype.h>
#include <stdio.h>

#include <solv/solv_xfopen.h> // needs stdio.h before it
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "updateinfo.xml.gz"

// The release that first had the fix may be pruned, or may never have been promoted. An affected
// release above the current one does not count, since no upgrade leads away from it.
const struct record_entry *updateinfo_fixing_release(const struct record *record,
                                                     const struct package_advisory *advisory)
{
    const struct record_entry *current = record_current(record, advisory->package);
    const struct record_entry *affected = NULL, *fixing = NULL;
    if (!current)
        return NULL;
    FOR_EACH (entry, record->packages)
        if (entry_is_affected(entry, advisory) && entry_compare(entry, current) <= 0 &&
            (!affected || entry_compare(entry, affected) > 0))
            affected = entry;
    if (!affected && !advisory->shipped_earlier)
        return NULL;
    FOR_EACH (entry, record->packages)
        if (text_equal(entry->name, current->name) && !entry->withdrawn && entry->files.count &&
            (!affected || entry_compare(entry, affected) > 0) &&
            (!fixing || entry_compare(entry, fixing) < 0))
            fixing = entry;
    return fixing;
}

static void add_packages(struct buffer *xml, const struct record_entry *entry)
{
    struct arena *arena = xml->arena;
    const char *middle = text_format(arena, "-%s-%s.", entry->version, entry->release);
    strings files = entry->files;
    UNSHARE(arena, files);
    strings_sort(&files);
    FOR_EACH (file, files) {
        const char *name_end = strstr(*file, middle);
        if (!name_end || text_ends(*file, ".src.rpm"))
            continue;
        const char *name = text_slice(arena, *file, (size_t)(name_end - *file));
        const char *rest = name_end + strlen(middle);
        const char *arch = text_slice(arena, rest, strcspn(rest, "."));
        buffer_add(xml,
                   "        <package name=\"%s\" epoch=\"%d\" version=\"%s\" release=\"%s\" "
                   "arch=\"%s\">\n          <filename>%s</filename>\n        </package>\n",
                   markup_escape(arena, name), entry->epoch, markup_escape(arena, entry->version),
                   markup_escape(arena, entry->release), markup_escape(arena, arch),
                   markup_escape(arena, *file));
    }
}

// Every advisory has the type `security`, so that `dnf upgrade --security` misses none.
static void start_update(struct buffer *xml, const struct record *record,
                         const struct package_advisory *advisory, const struct record_entry *fixing)
{
    struct arena *arena = xml->arena;
    const char *name = markup_escape(arena, advisory->name);
    const char *date = fixing->changelog.count ? fixing->changelog.items[0].date
                                               : changelog_date(arena, fixing->date);
    char *severity = text_copy(arena, markup_escape(arena, advisory->severity));
    *severity = (char)toupper((unsigned char)*severity);
    buffer_add(xml,
               "  <update from=\"hpcbuild\" status=\"final\" type=\"security\" version=\"1\">\n"
               "    <id>%s</id>\n    <title>%s</title>\n    <severity>%s</severity>\n"
               "    <issued date=\"%s 00:00:00\"/>\n    <description>%s</description>\n",
               name, name, severity, date,
               markup_escape(arena, advisory->about ? advisory->about : ""));
    buffer_add(
        xml,
        "    <references>\n      <reference href=\"%s\" id=\"%s\" type=\"%s\" title=\"%s\"/>\n"
        "    </references>\n    <pkglist>\n      <collection short=\"%s\">\n",
        markup_escape(arena, advisory->see ? advisory->see : ""), name,
        text_starts(name, "CVE-") ? "cve" : "other", name, markup_escape(arena, record->variant));
}

static const char end_of_update[] = "      </collection>\n    </pkglist>\n  </update>\n";

// The record's advisories are sorted by name, so slots and flavours come to share one update.
const char *updateinfo_text(struct arena *arena, const struct record *record)
{
    struct buffer xml = {.arena = arena};
    const char *started = NULL;
    FOR_EACH (advisory, record->advisories) {
        const struct record_entry *fixing = updateinfo_fixing_release(record, advisory);
        if (!fixing)
            continue;
        if (!text_equal(started, advisory->name)) {
            buffer_add(&xml, "%s", started ? end_of_update : "");
            start_update(&xml, record, advisory, fixing);
            started = advisory->name;
        }
        add_packages(&xml, fixing);
    }
    if (!started)
        return NULL;
    return text_format(arena,
                       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<updates>\n%s%s</updates>\n",
                       buffer_text(&xml), end_of_update);
}

bool updateinfo_differs(const struct record *one, const struct record *other)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return !text_equal(updateinfo_text(arena, one), updateinfo_text(arena, other));
}

// With --update, newer versions of createrepo_c carry the last index's updateinfo over.
static const char *without_updateinfo(struct arena *arena, const char *repodata, const char *index)
{
    strings names = folder_names(arena, repodata);
    FOR_EACH (name, names)
        if (strstr(*name, "updateinfo.xml"))
            unlink(path_join(arena, repodata, *name));
    static const char end_tag[] = "</data>\n";
    const char *start = strstr(index, "  <data type=\"updateinfo\">");
    const char *end = start ? strstr(start, end_tag) : NULL;
    return end ? text_format(arena, "%.*s%s", (int)(start - index), index, end + strlen(end_tag))
               : index;
}

// Writes the file, and returns its element for repomd.xml; NULL on failure. modifyrepo_c would put
// the clock's time in that element, and `verify` could then not reproduce the index.
static const char *write_file(struct arena *arena, const char *repodata, const char *text,
                              long long revision, struct error *error)
{
    const char *path = path_join(arena, repodata, FILE_NAME);
    FILE *stream = solv_xfopen(path, "w");
    bool written = stream && fputs(text, stream) >= 0;
    struct stat status;
    if (!stream || fclose(stream) != 0 || !written || stat(path, &status) != 0) {
        error_errno(error, "cannot write %s", path);
        return NULL;
    }
    const char *digest = hash_file(arena, path, error);
    if (!digest ||
        !file_rename(path, text_format(arena, "%s/%s-" FILE_NAME, repodata, digest), error))
        return NULL;
    return text_format(arena,
                       "  <data type=\"updateinfo\">\n    <checksum type=\"sha256\">%s</checksum>\n"
                       "    <open-checksum type=\"sha256\">%s</open-checksum>\n"
                       "    <location href=\"repodata/%s-" FILE_NAME "\"/>\n"
                       "    <timestamp>%lld</timestamp>\n    <size>%lld</size>\n"
                       "    <open-size>%zu</open-size>\n  </data>\n",
                       digest, hash_text(arena, text), digest, revision, (long long)status.st_size,
                       strlen(text));
}

bool updateinfo_add_to_index(struct arena *arena, const struct record *record, const char *repodata,
                             struct error *error)
{
    const char *path = path_join(arena, repodata, "repomd.xml");
    const char *index = file_read(arena, path, NULL, error);
    if (!index)
        return false;
    index = without_updateinfo(arena, repodata, index);
    const char *text = updateinfo_text(arena, record);
    const char *element = text ? write_file(arena, repodata, text, record->revision, error) : "";
    if (!element)
        return false;
    const char *ending = text_format(arena, "%s</repomd>", element);
    return file_update(path, text_replace(arena, index, "</repomd>", ending), error);
}
