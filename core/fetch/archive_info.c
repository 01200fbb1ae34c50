#include "fetch/archive_info.h"

#include "fetch/extract.h"
#include "fetch/url.h"
#include "model/spec.h"
#include "model/version.h"
#include "util/path.h"
#include "util/tree.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <time.h>

static const char *without_suffixes(struct arena *arena, const char *name)
{
    static const char *const suffixes[] = {".gz",   ".bz2", ".xz",   ".zst", ".lz",
                                           ".lzma", ".tgz", ".tbz2", ".tbz", ".txz",
                                           ".zip",  ".tar", ".orig", ".src"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends(name, suffixes[i]))
            name = text_slice(arena, name, strlen(name) - strlen(suffixes[i]));
    return name;
}

// "2.0-rc1" is a version as it stands; "2.1.12-stable" loses its word, and "24-11-5" gets dots.
static const char *read_version(struct arena *arena, const char *text)
{
    char *version = text_copy(arena, text + (*text == 'v'));
    if (version_parse(arena, version))
        return version;
    for (char *dash = version; (dash = strchr(dash, '-'));)
        *dash = isdigit((unsigned char)dash[1]) ? '.' : '\0';
    return version_parse(arena, version) ? version : NULL;
}

static const char *as_name(struct arena *arena, const char *text, size_t length)
{
    char *name = text_slice(arena, text, length);
    for (char *at = name; *at; at++)
        *at = *at == '.' ? '-' : (char)tolower((unsigned char)*at);
    return name_is_valid(name) ? name : NULL;
}

// Fills in a missing name or version from a title such as NAME-VERSION, NAME_VERSION or VERSION.
static void read_title(struct arena *arena, const char *title, struct archive_info *info)
{
    for (const char *at = title; *at; at++) {
        const char *version = at == title || strchr("-_", at[-1]) ? read_version(arena, at) : NULL;
        if (!version)
            continue;
        if (!info->version)
            info->version = version;
        if (!info->name && at > title)
            info->name = as_name(arena, title, (size_t)(at - title) - 1);
        return;
    }
}

static enum build_system find_build_system(strings files)
{
    if (strings_have(files, "configure"))
        return BUILD_CONFIGURE;
    if (strings_have(files, "CMakeLists.txt"))
        return BUILD_CMAKE;
    if (strings_have(files, "configure.ac"))
        return BUILD_AUTORECONF;
    if (strings_have(files, "meson.build"))
        return BUILD_MESON;
    bool has_makefile = strings_have(files, "Makefile") || strings_have(files, "makefile") ||
                        strings_have(files, "GNUmakefile");
    return has_makefile ? BUILD_MAKE : BUILD_UNKNOWN;
}

static bool is_license_name(const char *name)
{
    static const char *const patterns[] = {"copying*", "copyright*", "*licen[cs]e*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD | FNM_PERIOD) == 0)
            return true;
    return false;
}

static const char *newest_date(struct arena *arena, tree_entries entries)
{
    enum { DAY = 24 * 60 * 60 };
    time_t newest = 0;
    FOR_EACH (entry, entries)
        if (S_ISREG(entry->status.st_mode) && entry->status.st_mtime > newest)
            newest = entry->status.st_mtime;
    struct tm day;
    char date[sizeof "YYYY-MM-DD"];
    bool known =
        newest >= DAY && gmtime_r(&newest, &day) && strftime(date, sizeof date, "%F", &day);
    return known ? text_copy(arena, date) : NULL;
}

bool archive_info_read(struct arena *arena, const char *url, const char *file, const char *scratch,
                       struct archive_info *info, struct error *error)
{
    tree_entries entries = {0};
    const char *top = extract_archive(arena, file, scratch, error);
    if (!top || !tree_list(arena, top, &entries, error))
        return error_set(error, ERROR_INPUT, "cannot unpack %s: %s", url_shown(arena, url),
                         error->text);
    strings files = folder_names(arena, top);
    *info = (struct archive_info){
        .date = newest_date(arena, entries), .top = top, .build_system = find_build_system(files)};
    const char *stem = without_suffixes(arena, url_file_name(arena, url));
    read_title(arena, stem, info);
    if (!text_equal(top, scratch))
        read_title(arena, path_name(top), info);
    if (!info->name && !info->version)
        info->name = as_name(arena, stem, strlen(stem));
    FOR_EACH (name, files)
        if (is_license_name(*name) && !path_is_folder(path_join(arena, top, *name)))
            PUSH(arena, info->license_files, *name);
    return true;
}
