#include "fetch/url.h"
#include "model/version.h"
#include "model/version_pattern.h"
#include "recipes/read.h"
#include "util/path.h"

#include <string.h>
#include <time.h>

// A release that gives no date is dated 2020-01-01.
enum { DEFAULT_SOURCE_DATE = 1577836800 };

static bool read_location(const struct declaration *declaration, struct source *source)
{
    static const char *const fields[] = {
        [SOURCE_URL] = "url", [SOURCE_GIT] = "git", [SOURCE_PATH] = "path", [SOURCE_APT] = "apt"};
    int given = 0;
    for (size_t kind = 0; kind < COUNT_OF(fields); kind++) {
        const char *location = kind == SOURCE_PATH ? field_path(declaration, "path")
                                                   : field_text(declaration, fields[kind]);
        if (!location)
            continue;
        given++;
        source->kind = (enum source_kind)kind;
        source->location = kind == SOURCE_PATH ? location : text_trim(declaration->arena, location);
    }
    if (given != 1)
        return REFUSE(declaration, "%s %s needs exactly one of url, git, path and apt",
                      text_equal(declaration->word, "source") ? "source" : "a source of release",
                      declaration->subject);
    if (source->kind == SOURCE_URL && !url_has_scheme(source->location))
        return REFUSE(
            declaration,
            "url must start with https://, http:// or file://; for a local file use path");
    return true;
}

static bool stays_inside(struct arena *arena, const char *path)
{
    return *path != '/' && !strings_have(text_split(arena, path, "/"), "..");
}

static bool read_source_fields(const struct declaration *declaration, struct source *out)
{
    struct source source = {
        .mirrors = field_texts(declaration, "mirrors"),
        .checksums = field_texts(declaration, "sha256"),
        .commit = field_text(declaration, "commit"),
        .suite = field_text(declaration, "suite"),
        .inside = field_text(declaration, "inside"),
        .prepare = field_text(declaration, "prepare"),
        .system = field_texts(declaration, "system"),
    };
    source.sha256 = source.checksums.count ? source.checksums.items[0] : NULL;
    if (!read_location(declaration, &source))
        return false;
    if (!source.sha256 && (source.kind == SOURCE_URL || source.kind == SOURCE_APT))
        return REFUSE(declaration,
                      "%s %s needs sha256 = \"...\", which sha256sum prints for the file",
                      declaration->word, declaration->subject);
    if ((source.kind == SOURCE_GIT) != (source.commit != NULL))
        return REFUSE(declaration, "git and commit go together; give the commit's 40 digits");
    if (source.kind == SOURCE_GIT && source.sha256)
        return REFUSE(declaration, "a git source is checked by its commit; drop sha256");
    if ((source.kind == SOURCE_APT) != (source.suite != NULL))
        return REFUSE(declaration, "apt and suite go together, as in suite = \"bookworm\"");
    if (source.inside && !stays_inside(declaration->arena, source.inside))
        return REFUSE(declaration, "inside must be a path within the source, with no '..'");
    *out = source;
    return true;
}

static bool read_source(const struct declaration *declaration, struct release *release)
{
    struct source source;
    if (!read_source_fields(declaration, &source))
        return false;
    PUSH(declaration->arena, release->sources, source);
    return true;
}

static bool read_date(const struct declaration *declaration, long long *source_date)
{
    const char *date = field_text(declaration, "date");
    struct tm day = {0};
    const char *end = date ? strptime(date, "%Y-%m-%d", &day) : "";
    *source_date = date ? timegm(&day) : DEFAULT_SOURCE_DATE;
    return (end && !*end && *source_date > 0) ||
           REFUSE(declaration, "write the date '%s' as YYYY-MM-DD", date);
}

bool read_release(struct declaration *declaration, struct recipe *recipe)
{
    struct release release = {
        .version = version_parse(declaration->arena, declaration->subject),
        .advisory = field_text(declaration, "advisory"),
        .built = field_true(declaration, "built"),
        .origin = declaration->origin,
    };
    if (!release.version)
        return REFUSE(
            declaration,
            "'%s' is not a version; it starts with a digit and has no '-', as in 4.1.8 or 2.0rc1",
            declaration->subject);
    if (!read_date(declaration, &release.source_date) || !read_source(declaration, &release))
        return false;
    struct declaration fallback;
    for (int position = 1; field_nested(declaration, "fallback", position, &fallback); position++)
        if (!read_source(&fallback, &release))
            return false;

    struct release *earlier = (struct release *)recipe_release(recipe, release.version);
    if (earlier && text_equal(earlier->origin.file, declaration->origin.file))
        return REFUSE(declaration, "release %s is already declared on line %d", release.version,
                      earlier->origin.line);
    if (earlier && !release.advisory)
        release.advisory = earlier->advisory;
    if (earlier)
        *earlier = release; // an amendment replaces the release of that version
    else
        PUSH(declaration->arena, recipe->releases, release);
    return true;
}

static bool check_pattern(const struct declaration *declaration, const char *field,
                          const char *pattern)
{
    return !pattern || version_pattern_is_valid(pattern) ||
           REFUSE(declaration,
                  "%s must have {version}, or {major} and further parts; the only other "
                  "placeholders are {minor} and {patch}",
                  field);
}

bool read_upstream(struct declaration *declaration, struct recipe *recipe)
{
    struct upstream upstream = {field_text(declaration, "git"), field_text(declaration, "tag"),
                                field_text(declaration, "url")};
    if (!upstream.git != !upstream.tag || (!upstream.git && !upstream.url))
        return REFUSE(declaration, "upstream needs git and tag, or url, or all three, as in "
                                   "{ git = \"https://...\", tag = \"v{version}\" }");
    if (upstream.url && !url_has_scheme(upstream.url))
        return REFUSE(declaration, "url must start with https://, http:// or file://");
    recipe->upstream = upstream;
    return check_pattern(declaration, "tag", upstream.tag) &&
           check_pattern(declaration, "url", upstream.url);
}

static bool is_archive_name(const char *name)
{
    static const char *const patterns[] = {"*.tar", "*.tar.*", "*.t[gbx]z", "*.tbz2", "*.zip"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (path_matches(patterns[i], name))
            return true;
    return false;
}

// The name of a source that is one file. NULL for a folder, a commit or a Debian source package.
static const char *single_file_name(struct arena *arena, const struct source *source)
{
    if (source->kind == SOURCE_URL)
        return url_file_name(arena, source->location);
    bool is_file = source->kind == SOURCE_PATH && !path_is_folder(source->location);
    return is_file ? path_name(source->location) : NULL;
}

static bool read_place(const struct declaration *declaration, struct second_source *second)
{
    struct arena *arena = declaration->arena;
    const char *file = single_file_name(arena, &second->source);
    const char *into = field_text(declaration, "into");
    second->is_copied =
        field_false(declaration, "unpack") || (file && !field_true(declaration, "unpack") &&
                                               !second->source.inside && !is_archive_name(file));
    if (second->is_copied && (!file || !*file || second->source.inside))
        return REFUSE(declaration,
                      "unpack = false needs the url or path of one file, and no inside");
    const char *place = into ? into : second->name;
    if (second->is_copied)
        place = into && *into ? path_join(arena, into, file) : file;
    second->place = path_absolute(arena, path_join(arena, "/", place)) + 1;
    return (stays_inside(arena, place) && *second->place) ||
           REFUSE(declaration, "into must be a folder within the main source, with no '..', as in "
                               "\"contrib/plugin\"");
}

bool read_second_source(struct declaration *declaration, struct recipe *recipe)
{
    struct second_source second = {.name = declaration->subject, .origin = declaration->origin};
    if (!declared_name(declaration, second.name) ||
        !read_source_fields(declaration, &second.source) || !read_place(declaration, &second) ||
        !read_when(declaration, recipe, &second.when))
        return false;
    PUSH(declaration->arena, recipe->second_sources, second);
    return true;
}
