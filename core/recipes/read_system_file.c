// Reads the words that put something on a node outside the prefix, such as `account` and `folder`.
// Their texts end up in system files and scriptlets, so special characters are refused.
#include "recipes/read.h"
#include "util/path.h"

#include <string.h>

static const struct {
    const char *word, *place_field;
} words[] = {
    [SYSTEM_FILE_ACCOUNT] = {"account", "home"},
    [SYSTEM_FILE_FOLDER] = {"folder", ""},
    [SYSTEM_FILE_CONFIG] = {"config_file", "from"},
    [SYSTEM_FILE_SERVICE] = {"service", "from"},
    [SYSTEM_FILE_LINKS] = {"expose", "into"},
    [SYSTEM_FILE_REQUIRES] = {"requires_rpm", ""},
    [SYSTEM_FILE_MODULE] = {"modulefile", "family"},
    [SYSTEM_FILE_RECOMMENDS] = {"recommends_rpm", ""},
    [SYSTEM_FILE_CONFLICTS] = {"conflicts_rpm", ""},
    [SYSTEM_FILE_PROVIDES] = {"provides_rpm", ""},
    [SYSTEM_FILE_OBSOLETES] = {"obsoletes_rpm", ""},
    [SYSTEM_FILE_SCRIPTLET] = {"scriptlet", ""},
};

static size_t kind_of(const char *word)
{
    size_t kind = 0;
    while (kind < COUNT_OF(words) && !text_equal(words[kind].word, word))
        kind++;
    return kind;
}

bool is_system_file_word(const char *word)
{
    return kind_of(word) < COUNT_OF(words);
}

static bool check_path(const struct declaration *declaration, const char *path)
{
    return !path ||
           (text_is_word(path, "/._+-") && path[1] &&
            text_equal(path, path_absolute(declaration->arena, path))) ||
           REFUSE(declaration, "%s takes an absolute path of letters, digits and . _ + -, not '%s'",
                  declaration->word, path);
}

static bool check_settings(const struct declaration *declaration, const char *field,
                           strings assignments)
{
    FOR_EACH (setting, assignments) {
        size_t length = strcspn(*setting, "=");
        if (!(*setting)[length] ||
            !text_is_word(text_slice(declaration->arena, *setting, length), "_") ||
            strpbrk(*setting, "\r\n"))
            return REFUSE(declaration, "%s takes NAME=VALUE on one line, not '%s'", field,
                          *setting);
    }
    return true;
}

// A service is kept without its suffix, so that "x" and "x.service" are one declaration.
static bool read_units(const struct declaration *declaration, const struct system_file *service)
{
    FOR_EACH (unit, service->names) {
        if (!text_is_word(*unit, "_-.:@") || strchr("-.@", **unit))
            return REFUSE(declaration,
                          "service takes a unit's name, such as \"app\", \"app.timer\" or "
                          "\"app@.service\", not '%s'",
                          *unit);
        if (text_ends(*unit, ".service"))
            *unit = text_slice(declaration->arena, *unit, strlen(*unit) - strlen(".service"));
    }
    return !service->place || service->names.count == 1 ||
           REFUSE(declaration, "from names the file of one unit; give each unit its own `service`");
}

static bool check_scriptlet(const struct declaration *declaration, const char *script)
{
    // The kernel takes 128 KiB in one argument of the shell.
    enum { LONGEST_KIB = 64 };
    strings phases = text_split(declaration->arena, "pre post preun postun posttrans", " ");
    if (!strings_have(phases, declaration->subject))
        return REFUSE(declaration, "a scriptlet is one of \"%s\", not '%s'",
                      strings_join(declaration->arena, phases, "\", \""), declaration->subject);
    if (!script || !*text_trim(declaration->arena, script) || !field_text(declaration, "because"))
        return REFUSE(declaration, "a scriptlet needs its shell text and a reason: add "
                                   "{ run = \"...\", because = \"...\" }");
    return strlen(script) <= LONGEST_KIB << 10 ||
           REFUSE(declaration, "a scriptlet has at most %d KiB; install a script, and run that",
                  LONGEST_KIB);
}

static bool check_system_file(const struct declaration *declaration,
                              const struct system_file *system_file)
{
    switch (system_file->kind) {
    case SYSTEM_FILE_FOLDER:
    case SYSTEM_FILE_CONFIG:
        FOR_EACH (path, system_file->names)
            if (!check_path(declaration, *path))
                return false;
        return true;
    case SYSTEM_FILE_LINKS:
        return check_path(declaration, system_file->place);
    case SYSTEM_FILE_SERVICE:
        return read_units(declaration, system_file);
    case SYSTEM_FILE_SCRIPTLET:
        return check_scriptlet(declaration, system_file->script);
    case SYSTEM_FILE_REQUIRES:
    case SYSTEM_FILE_RECOMMENDS:
    case SYSTEM_FILE_CONFLICTS:
    case SYSTEM_FILE_PROVIDES:
    case SYSTEM_FILE_OBSOLETES:
        return declared_rpm_names(declaration, system_file->names);
    case SYSTEM_FILE_MODULE:
        return check_settings(declaration, "set", system_file->names) &&
               check_settings(declaration, "prepend", system_file->prepends) &&
               (!system_file->place || declared_name(declaration, system_file->place));
    default:
        return declared_name(declaration, declaration->subject) &&
               check_path(declaration, system_file->place);
    }
}

bool read_system_file(struct declaration *declaration, struct recipe *recipe)
{
    enum system_file_kind kind = (enum system_file_kind)kind_of(declaration->word);
    struct system_file system_file = {
        .kind = kind,
        .names =
            kind == SYSTEM_FILE_MODULE ? field_texts(declaration, "set") : declaration->subjects,
        .place = field_text(declaration, words[kind].place_field),
        .prepends = field_texts(declaration, "prepend"),
        .script = field_text(declaration, "run"),
        .owner = field_text(declaration, "owner"),
        .group = field_text(declaration, "group"),
        .mode = field_text(declaration, "mode"),
        .subpackage = field_text(declaration, "subpackage"),
        .origin = declaration->origin,
    };
    if (declaration->subject)
        PUSH(declaration->arena, system_file.names, declaration->subject);
    if (!check_system_file(declaration, &system_file) || !declared_ownership(declaration) ||
        !read_when(declaration, recipe, &system_file.when))
        return false;
    PUSH(declaration->arena, recipe->system_files, system_file);
    return true;
}
