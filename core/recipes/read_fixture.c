// These texts end up in sysusers.d, tmpfiles.d and scriptlets, so only plain ones are taken.
#include "recipes/read.h"
#include "util/path.h"

#include <string.h>

static const struct {
    const char *word, *place_field;
} words[] = {
    [FIXTURE_ACCOUNT] = {"account", "home"},     [FIXTURE_FOLDER] = {"folder", ""},
    [FIXTURE_CONFIG] = {"config_file", "from"},  [FIXTURE_SERVICE] = {"service", ""},
    [FIXTURE_LINKS] = {"expose", "into"},        [FIXTURE_REQUIRES] = {"requires_rpm", ""},
    [FIXTURE_MODULE] = {"modulefile", "family"},
};

static size_t kind_of(const char *word)
{
    size_t kind = 0;
    while (kind < COUNT_OF(words) && !text_equal(words[kind].word, word))
        kind++;
    return kind;
}

bool is_fixture_word(const char *word)
{
    return kind_of(word) < COUNT_OF(words);
}

static bool check_path(const struct declaration *it, const char *path)
{
    return !path ||
           (text_is_word(path, "/._+-") && path[1] &&
            text_equal(path, path_absolute(it->arena, path))) ||
           REFUSE(it, "%s takes an absolute path of letters, digits and . _ + -, not '%s'",
                  it->word, path);
}

static bool check_settings(const struct declaration *it, strings assignments)
{
    FOR_EACH (setting, assignments) {
        size_t length = strcspn(*setting, "=");
        if (!(*setting)[length] || !text_is_word(text_slice(it->arena, *setting, length), "_") ||
            strpbrk(*setting, "\r\n"))
            return REFUSE(it, "set takes NAME=VALUE on one line, not '%s'", *setting);
    }
    return true;
}

static bool check_fixture(const struct declaration *it, const struct fixture *fixture)
{
    switch (fixture->kind) {
    case FIXTURE_FOLDER:
    case FIXTURE_CONFIG:
        FOR_EACH (path, fixture->names)
            if (!check_path(it, *path))
                return false;
        return true;
    case FIXTURE_LINKS:
        return check_path(it, fixture->place);
    case FIXTURE_REQUIRES:
        return declared_rpm_names(it, fixture->names);
    case FIXTURE_MODULE:
        return check_settings(it, fixture->names) &&
               (!fixture->place || declared_name(it, fixture->place));
    default:
        return declared_name(it, it->subject) && check_path(it, fixture->place);
    }
}

bool read_fixture(struct declaration *it, struct recipe *recipe)
{
    enum fixture_kind kind = (enum fixture_kind)kind_of(it->word);
    struct fixture fixture = {
        .kind = kind,
        .names = kind == FIXTURE_MODULE ? field_texts(it, "set") : it->subjects,
        .place = field_text(it, words[kind].place_field),
        .owner = field_text(it, "owner"),
        .mode = field_text(it, "mode"),
        .subpackage = field_text(it, "subpackage"),
        .origin = it->origin,
    };
    if (it->subject)
        PUSH(it->arena, fixture.names, it->subject);
    const char *mode = fixture.mode;
    if (mode && (strlen(mode) < 3 || strlen(mode) > 4 || mode[strspn(mode, "01234567")]))
        return REFUSE(it, "mode takes octal digits, as in \"0750\", not '%s'", mode);
    if (!check_fixture(it, &fixture) || (fixture.owner && !declared_name(it, fixture.owner)) ||
        !read_when(it, recipe, &fixture.when))
        return false;
    PUSH(it->arena, recipe->fixtures, fixture);
    return true;
}
