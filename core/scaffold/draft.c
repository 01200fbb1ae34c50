#include "scaffold/draft.h"

#include "scaffold/rpmspec.h"

#include <regex.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

void draft_note(struct draft *draft, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *note = text_vformat(draft->arena, format, values);
    va_end(values);
    strings_add_once(draft->arena, &draft->notes, with_system_paths(draft->arena, note));
}

void draft_paragraph(struct draft *draft)
{
    if (!text_ends(buffer_text(&draft->words), "\n\n"))
        buffer_add(&draft->words, "\n");
}

void draft_add_system(struct draft *draft, const char *name)
{
    if (strings_have(draft->systems, name) || strings_have(draft->root->base, name))
        return;
    PUSH(draft->arena, draft->systems, name);
    buffer_add(&draft->words, "system %s\n", lua_quoted(draft->arena, name));
}

void draft_add_word(struct draft *draft, const char *word, strings items, strings fields,
                    const struct spec_package *package)
{
    struct arena *arena = draft->arena;
    if (!items.count)
        return;
    UNSHARE(arena, fields);
    if (package && package->suffix)
        PUSH(arena, fields,
             TEXT_CONCAT(arena, "subpackage = ", lua_quoted(arena, package->suffix)));
    const char *text = TEXT_CONCAT(arena, word, " ", lua_list(arena, items));
    if (fields.count)
        text = text_format(arena, "%s { %s }", text, strings_join(arena, fields, ", "));
    if (package && package->suffix && !strings_have(draft->subpackages, package->suffix))
        draft_note(draft, "This word, since %s is not made:\n%s", package->name, text);
    else
        buffer_add(&draft->words, "%s\n", text);
}

const char *lua_quoted(struct arena *arena, const char *text)
{
    struct buffer out = {.arena = arena};
    for (; *text; text++) {
        if ((unsigned char)*text < ' ')
            buffer_add(&out, "\\%03d", *text);
        else
            buffer_add(&out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
    return text_format(arena, "\"%s\"", buffer_text(&out));
}

const char *lua_text(struct arena *arena, const char *text)
{
    // Lua would read a carriage return in a long string as a newline.
    if (!strpbrk(text, "\n\"\\") || strchr(text, '\r'))
        return lua_quoted(arena, text);
    const char *closed = TEXT_CONCAT(arena, text, "]"), *level = "";
    while (strstr(closed, TEXT_CONCAT(arena, "]", level, "]")))
        level = TEXT_CONCAT(arena, level, "=");
    // Lua skips a newline that follows the opening bracket.
    const char *start = strchr(text, '\n') ? "\n" : "";
    return text_format(arena, "[%s[%s%s]%s]", level, start, text, level);
}

const char *lua_list(struct arena *arena, strings texts)
{
    strings quoted = {0};
    FOR_EACH (text, texts)
        PUSH(arena, quoted, lua_quoted(arena, *text));
    const char *line = strings_join(arena, quoted, ", ");
    if (quoted.count == 1)
        return line;
    if (strlen(line) < LINE_WIDTH)
        return text_format(arena, "{ %s }", line);
    return text_format(arena, "{\n  %s,\n}", strings_join(arena, quoted, ",\n  "));
}

const char *lua_comment(struct arena *arena, const char *text)
{
    struct buffer out = {.arena = arena};
    strings lines = text_split(arena, text, "\r\n"); // either character ends a comment
    FOR_EACH (line, lines)
        buffer_add(&out, "-- %s\n", *line);
    return buffer_text(&out);
}

const char *with_placeholders(struct arena *arena, const char *text)
{
    if (text_has_match(
            text, "(^|[^$])[{][.]?(prefix|lib|[[:alpha:]][[:alnum:]_-]*[.][[:alnum:]_-]+)[.]?[}]"))
        return NULL;
    text = text_replace(arena, text, PREFIX_MARK "/" LIB_MARK, "{lib}");
    text = text_replace(arena, text, PREFIX_MARK, "{prefix}");
    return text_replace(arena, text, LIB_MARK, "lib");
}

const char *with_system_paths(struct arena *arena, const char *text)
{
    text = text_replace(arena, text, PREFIX_MARK, "/usr");
    text = text_replace(arena, text, SOURCES_MARK, "$RPM_SOURCE_DIR");
    text = text_replace(arena, text, " " PARALLEL_MARK, "");
    text = text_replace(arena, text, PREP_MARK, "%");
    return text_replace(arena, text, LIB_MARK, "lib64");
}

bool text_has_match(const char *text, const char *expression)
{
    regex_t compiled;
    if (regcomp(&compiled, expression, REG_EXTENDED | REG_NOSUB | REG_NEWLINE) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

bool has_unknown_macro(const char *text)
{
    // The shell has % too, as in ${name%_old} and `date +%Y`, and so has printf.
    return text_has_match(text,
                          "%[{][[:alpha:]_]|^[ \t]*%[[:alpha:]_]{3}|[ \t=/]%_[[:alpha:]_]{2}");
}
