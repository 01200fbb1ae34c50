#include "scaffold/parsed_spec.h"

#include "scaffold/rpmspec.h"

#include <ctype.h>
#include <string.h>

static const char section_names[] =
    "package description files prep conf generate_buildrequires build install check clean "
    "changelog sourcelist patchlist end pre post preun postun pretrans posttrans preuntrans "
    "postuntrans verifyscript trigger triggerprein triggerin triggerun triggerpostun filetrigger "
    "filetriggerin filetriggerun filetriggerpostun transfiletrigger transfiletriggerin "
    "transfiletriggerun transfiletriggerpostun sepolicy";

static char *lower_case(struct arena *arena, const char *text, size_t length)
{
    char *lower = text_slice(arena, text, length);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

static void add_tag(struct arena *arena, struct spec_package *package, const char *line)
{
    line = text_trim(arena, line);
    const char *colon = strchr(line, ':');
    if (*line == '#' || !colon)
        return;
    size_t length = strcspn(line, "(: \t");
    struct spec_tag tag = {.name = lower_case(arena, line, length),
                           .value = text_trim(arena, colon + 1),
                           .line = text_replace(arena, line, "\t", " ")};
    if (line[length] == '(')
        tag.qualifier = text_slice(arena, line + length + 1, strcspn(line + length + 1, "):"));
    PUSH(arena, package->tags, tag);
    if (text_equal(tag.name, "name") && !package->name)
        package->name = tag.value;
}

// A subpackage's name has only letters, digits, '_' and '-', and starts with a letter.
static const char *suffix_of(struct arena *arena, const char *name, const char *main_name)
{
    const char *start = TEXT_CONCAT(arena, main_name, "-");
    const char *rest = text_starts(name, start) ? name + strlen(start) : name;
    char *suffix = text_replace(arena, rest, "++", "xx");
    for (char *at = suffix; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            *at = '-';
    return isalpha((unsigned char)*suffix) ? suffix : TEXT_CONCAT(arena, "part-", suffix);
}

// Finds or adds the package that a section's first line names. The other words become options.
static struct spec_package *package_of(struct arena *arena, struct parsed_spec *spec, strings words,
                                       struct spec_section *section)
{
    const char *main_name = spec->packages.items[0].name, *name = NULL;
    main_name = main_name ? main_name : "";
    bool whole_name = false;
    for (size_t i = 1; i < words.count && !text_equal(words.items[i], "--"); i++) {
        const char *word = words.items[i];
        if (text_equal(word, "-n"))
            whole_name = true;
        else if (*word != '-')
            name = name ? name : word;
        else if (strlen(word) == 2 && strchr("fplP", word[1]) && i + 1 < words.count)
            STRINGS_ADD(arena, &section->options, word, words.items[++i]);
        else
            PUSH(arena, section->options, word);
    }
    if (!name)
        return spec->packages.items;
    name = whole_name ? name : TEXT_CONCAT(arena, main_name, "-", name);
    FOR_EACH (package, spec->packages)
        if (text_equal(package->name, name))
            return package;
    PUSH(arena, spec->packages, {.name = name, .suffix = suffix_of(arena, name, main_name)});
    return &spec->packages.items[spec->packages.count - 1];
}

struct parsed_spec parsed_spec_read(struct arena *arena, const char *expanded)
{
    struct parsed_spec spec = {0};
    PUSH(arena, spec.packages, {0});
    strings names = text_split(arena, section_names, " ");
    struct spec_package *package = spec.packages.items;
    struct spec_section *open = NULL; // NULL among a package's tags
    for (const char *at = expanded, *next;; at = next) {
        size_t length = strcspn(at, "\n");
        next = at + length + (at[length] != '\0');
        const char *line = text_starts(at, PREP_LINE) ? "%prep" : text_slice(arena, at, length);
        const char *name =
            *line == '%' ? lower_case(arena, line + 1, strcspn(line + 1, " \t")) : "";
        bool starts_section = strings_have(names, name);
        if (open && (starts_section || !*at))
            open->body = text_slice(arena, open->body, (size_t)(at - open->body));
        if (!*at)
            return spec;
        if (!starts_section && !open)
            add_tag(arena, package, line);
        if (!starts_section)
            continue;
        struct spec_section section = {.name = name, .line = text_trim(arena, line), .body = next};
        package = package_of(arena, &spec, shell_words(arena, line), &section);
        open = NULL;
        if (!text_equal(name, "package")) {
            PUSH(arena, package->sections, section);
            open = &package->sections.items[package->sections.count - 1];
        }
    }
}

const char *spec_tag_value(const struct spec_package *package, const char *name)
{
    FOR_EACH (tag, package->tags)
        if (text_equal(tag->name, name) && !tag->qualifier)
            return tag->value;
    return NULL;
}

const char *spec_section_body(struct arena *arena, const struct spec_package *package,
                              const char *name)
{
    strings bodies = {0};
    FOR_EACH (section, package->sections)
        if (text_equal(section->name, name) && !strings_have(section->options, "-l"))
            PUSH(arena, bodies, section->body);
    return bodies.count ? strings_join(arena, bodies, "") : NULL;
}

const struct spec_package *spec_package_named(const struct parsed_spec *spec, const char *name)
{
    FOR_EACH (package, spec->packages)
        if (text_equal(package->name, name))
            return package;
    return NULL;
}

bool spec_package_is_made(const struct spec_package *package)
{
    FOR_EACH (section, package->sections)
        if (text_equal(section->name, "files"))
            return true;
    return !package->suffix;
}

strings shell_commands(struct arena *arena, const char *script)
{
    strings commands = {0}, lines = {0};
    for (const char *at = script; *at;) {
        size_t length = strcspn(at, "\n");
        const char *line = text_slice(arena, at, length), *trimmed = text_trim(arena, line);
        at += length + (at[length] != '\0');
        bool goes_on =
            text_ends(line, "\\") || text_ends(trimmed, "||") || text_ends(trimmed, "&&");
        // An empty macro leaves a line of one backslash, and specs draw rules with #.
        if (!text_equal(trimmed, "\\") && (*trimmed != '#' || trimmed[strspn(trimmed, "#")]))
            PUSH(arena, lines, line);
        if ((*at && goes_on && *trimmed != '#') || !lines.count)
            continue;
        PUSH(arena, commands, strings_join(arena, lines, "\n"));
        lines.count = 0;
    }
    return commands;
}

strings shell_words(struct arena *arena, const char *command)
{
    strings words = {0};
    const char *at = text_replace(arena, command, "\\\n", "");
    while (*(at += strspn(at, " \t\n"))) {
        struct buffer word = {.arena = arena};
        for (char quote = 0; *at && (quote || !strchr(" \t\n", *at)); at++) {
            if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
                buffer_add_bytes(&word, ++at, 1);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                buffer_add_bytes(&word, at, 1);
        }
        PUSH(arena, words, buffer_text(&word));
    }
    return words;
}
