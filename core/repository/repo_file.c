#include "repository/repo_file.h"

#include "fetch/url.h"
#include "repository/beside.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"

#include <string.h>

#define FIRST_WORDS "# Published at "
#define COPY_WORDS "# This section follows its base until you edit it: "

static const char *checks_on(struct arena *arena, const char *variant, const char *url)
{
    return text_format(arena, "gpgcheck=1\nrepo_gpgcheck=1\ngpgkey=%s%s%s.asc\n", url,
                       text_ends(url, "/") ? "" : "/", variant);
}

static const char *plain_text(struct arena *arena, const char *variant, const char *url,
                              bool is_signed)
{
    return text_format(
        arena,
        FIRST_WORDS "%s\n# Where nodes see this folder elsewhere, change its address below.\n"
                    "[hpcbuild-%s]\nname=hpcbuild %s\nbaseurl=%s\nenabled=1\n"
                    "metadata_expire=60\n%s",
        url, variant, variant, url, is_signed ? checks_on(arena, variant, url) : "gpgcheck=0\n");
}

// A .repo file, cut where the section of its base begins. An absent part is "".
struct repo_parts {
    const char *own, *of_base;
};

static struct repo_parts read_parts(struct arena *arena, const char *variant, const char *path)
{
    AUTO_ERROR struct error absent = {0};
    const char *text = path ? file_read(arena, path, NULL, &absent) : NULL;
    const char *cut = text ? strstr(text, text_format(arena, "\n[hpcbuild-%s.", variant)) : NULL;
    if (!cut)
        return (struct repo_parts){text ? text : "", ""};
    return (struct repo_parts){text_slice(arena, text, (size_t)(cut - text)), cut};
}

// The text if the site has edited it, else NULL. An unedited file is written anew, so its baseurl
// follows a folder that has moved.
static const char *edited_text(struct arena *arena, const char *variant, const char *text)
{
    if (!*text)
        return NULL;
    if (!text_starts(text, FIRST_WORDS))
        return text;
    const char *start = text + strlen(FIRST_WORDS);
    const char *url = text_slice(arena, start, strcspn(start, "\n"));
    bool plain = text_equal(text, plain_text(arena, variant, url, false)) ||
                 text_equal(text, plain_text(arena, variant, url, true));
    return plain ? NULL : text;
}

// The line's value if it sets `key`, else NULL.
static const char *value_of(struct arena *arena, const char *line, const char *key)
{
    if (!text_starts(line, key))
        return NULL;
    const char *rest = line + strlen(key);
    rest += strspn(rest, " \t");
    return *rest == '=' ? text_trim(arena, rest + 1) : NULL;
}

struct repo_settings {
    const char *baseurl, *gpgkey;
    bool checks_packages, checks_index;
    struct buffer others; // the lines that set neither check
    size_t section_start; // in `others`, just after the line with the repository's id
};

static struct repo_settings read_settings(struct arena *arena, const char *text)
{
    struct repo_settings found = {.others.arena = arena};
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *line = text_slice(arena, text, length);
        text += length + (text[length] == '\n');
        const char *packages = value_of(arena, line, "gpgcheck");
        const char *index = value_of(arena, line, "repo_gpgcheck");
        found.checks_packages |= text_equal(packages, "1");
        found.checks_index |= text_equal(index, "1");
        if (!found.baseurl)
            found.baseurl = value_of(arena, line, "baseurl");
        if (!found.gpgkey)
            found.gpgkey = value_of(arena, line, "gpgkey");
        if (!packages && !index)
            buffer_add(&found.others, "%s\n", line);
        if (*line == '[' && !found.section_start)
            found.section_start = found.others.length;
    }
    return found;
}

static const char *with_checks_on(struct arena *arena, const char *variant, const char *text,
                                  const char *folder_url)
{
    struct repo_settings found = read_settings(arena, text);
    if (found.checks_packages && found.checks_index && found.gpgkey)
        return text;
    strings urls = text_split(arena, found.baseurl ? found.baseurl : "", " \t,");
    const char *checks = found.gpgkey
                             ? "gpgcheck=1\nrepo_gpgcheck=1\n"
                             : checks_on(arena, variant, urls.count ? urls.items[0] : folder_url);
    const char *others = buffer_text(&found.others);
    return text_format(arena, "%.*s%s%s", (int)found.section_start, others, checks,
                       others + found.section_start);
}

// Two .repo files: that of the repository's newest copy, and that of its own folder.
struct repo_files {
    struct repo_parts ahead, in_folder;
};

static const char *file_name(const struct repository *repository)
{
    return text_format(repository->arena, "%s.repo", repository->variant);
}

static struct repo_files read_files(struct repository *repository)
{
    struct arena *arena = repository->arena;
    const char *name = file_name(repository);
    const char *in_folder = repository->folder ? path_join(arena, repository->folder, name) : NULL;
    return (struct repo_files){
        read_parts(arena, repository->variant, repository_find_extra(repository, name)),
        read_parts(arena, repository->variant, in_folder)};
}

static const char *own_part(struct repository *repository, const char *url, bool is_signed)
{
    struct arena *arena = repository->arena;
    const char *variant = repository->variant;
    struct repo_files files = read_files(repository);
    const char *text = edited_text(arena, variant, files.ahead.own);
    if (!text)
        text = edited_text(arena, variant, files.in_folder.own);
    if (!text)
        return plain_text(arena, variant, url, is_signed);
    return is_signed ? with_checks_on(arena, variant, text, url) : text;
}

// The digest in the comment tells a later run whether the site has edited the settings.
static const char *copied_section(struct arena *arena, const char *heading, const char *body)
{
    return text_format(arena, "%s" COPY_WORDS "%.8s\n%s", heading, hash_text(arena, body), body);
}

static bool is_edited_copy(struct arena *arena, const char *heading, const char *section)
{
    if (!text_starts(section, heading))
        return false; // there is no such section, or it is of an earlier base
    const char *comment_end = strchr(section + strlen(heading), '\n');
    return !comment_end || !text_equal(section, copied_section(arena, heading, comment_end + 1));
}

// The section has an id of its own, since dnf complains of an id that two files have.
static const char *base_part(struct repository *repository, struct repository *base)
{
    struct arena *arena = repository->arena;
    bool in_folder = base->own.record.format || !base->previous_place;
    const char *place = in_folder ? base->folder : base->previous_place;
    const char *url = url_shown(arena, url_of(arena, place, ""));
    const char *heading =
        text_format(arena, "\n[hpcbuild-%s.%s]\n", repository->variant, base->variant);
    struct repo_files files = read_files(repository);
    const char *sections[] = {files.ahead.of_base, files.in_folder.of_base};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (is_edited_copy(arena, heading, sections[i]))
            return base->record->signer ? with_checks_on(arena, base->variant, sections[i], url)
                                        : sections[i];
    struct buffer body = {.arena = arena};
    strings lines = text_split(arena, own_part(base, url, base->record->signer), "\n");
    size_t headings = 0;
    FOR_EACH (line, lines) {
        headings += **line == '[';
        if (headings == 1 && **line != '[')
            buffer_add(&body, "%s\n", *line);
    }
    return copied_section(arena, heading, buffer_text(&body));
}

bool repo_file_write(struct repository *repository, const struct record *record,
                     struct error *error)
{
    struct arena *arena = repository->arena;
    const char *text = own_part(repository, url_of(arena, repository->folder, ""), record->signer);
    AUTO_REPOSITORY struct repository base = {0};
    if (record->base && !repository_read_beside(repository, record->base, &base, error))
        return false;
    // `sign` may be given a copy of a stack that has no base beside it.
    const char *of_base = !record->base         ? ""
                          : base.record->format ? base_part(repository, &base)
                                                : read_files(repository).ahead.of_base;
    return file_update(path_join(arena, repository->folder, file_name(repository)),
                       text_format(arena, "%s%s", text, of_base), error);
}

void repo_file_renew_above(const struct repository *repository)
{
    AUTO_ERROR struct error ignored = {0};
    strings variants = {0};
    repository_find_stacks_above(repository, &variants, &ignored);
    FOR_EACH (variant, variants) {
        AUTO_REPOSITORY struct repository stack = repository_beside(repository, *variant);
        if (stack.folder && repository_read(&stack, &ignored) && stack.record->base)
            repo_file_write(&stack, stack.record, &ignored);
    }
}
