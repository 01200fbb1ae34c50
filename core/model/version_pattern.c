#include "model/version_pattern.h"

#include "model/version.h"

#include <string.h>

enum placeholder { MAJOR, MINOR, PATCH, WHOLE, PLAIN_TEXT };

static const char *const names[] = {
    [MAJOR] = "{major}", [MINOR] = "{minor}", [PATCH] = "{patch}", [WHOLE] = "{version}"};

static enum placeholder placeholder_at(const char *text)
{
    enum placeholder found = MAJOR;
    while (found < PLAIN_TEXT && !text_starts(text, names[found]))
        found++;
    return found;
}

bool version_pattern_is_valid(const char *pattern)
{
    for (const char *brace = strchr(pattern, '{'); brace; brace = strchr(brace + 1, '{'))
        if (placeholder_at(brace) == PLAIN_TEXT)
            return false;
    return strstr(pattern, names[WHOLE]) || strstr(pattern, names[MAJOR]);
}

const char *version_pattern_fill(struct arena *arena, const char *pattern, const char *version)
{
    strings parts = text_split(arena, version, ".");
    size_t used = 0;
    const char *text = text_replace(arena, pattern, names[WHOLE], version);
    for (size_t part = MAJOR; part <= PATCH; part++) {
        if (!strstr(pattern, names[part]))
            continue;
        if (part >= parts.count)
            return NULL;
        text = text_replace(arena, text, names[part], parts.items[part]);
        used++;
    }
    return used == parts.count || strstr(pattern, names[WHOLE]) ? text : NULL;
}

// The length of the digits at the start of `text`, with the dots between them if `dotted`.
static size_t number_length(const char *text, bool dotted)
{
    size_t length = strspn(text, dotted ? "0123456789." : "0123456789");
    while (length && text[length - 1] == '.')
        length--;
    return length;
}

const char *version_pattern_match(struct arena *arena, const char *pattern, const char *text)
{
    const char *values[PLAIN_TEXT] = {0};
    while (*pattern) {
        enum placeholder found = placeholder_at(pattern);
        if (found == PLAIN_TEXT) {
            if (*pattern++ != *text++)
                return NULL;
            continue;
        }
        size_t length = number_length(text, found == WHOLE);
        if (!length)
            return NULL;
        values[found] = text_slice(arena, text, length);
        text += length;
        pattern += strlen(names[found]);
    }
    if (*text)
        return NULL;
    strings parts = {0};
    for (size_t part = MAJOR; part <= PATCH && values[part]; part++)
        PUSH(arena, parts, values[part]);
    return version_parse(arena, values[WHOLE] ? values[WHOLE] : strings_join(arena, parts, "."));
}
