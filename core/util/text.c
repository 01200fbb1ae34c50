#include "util/text.h"

#include "util/map.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

char *text_copy(struct arena *arena, const char *text)
{
    return text ? text_slice(arena, text, strlen(text)) : NULL;
}

char *text_slice(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *text_vformat(struct arena *arena, const char *format, va_list values)
{
    struct buffer text = {.arena = arena};
    buffer_vadd(&text, format, values);
    return text.data;
}

char *text_format(struct arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = text_vformat(arena, format, values);
    va_end(values);
    return text;
}

char *text_concat_until_null(struct arena *arena, ...)
{
    va_list values;
    size_t size = 1;
    va_start(values, arena);
    for (const char *text; (text = va_arg(values, const char *));)
        size += strlen(text);
    va_end(values);
    char *joined = arena_alloc(arena, size), *end = joined;
    va_start(values, arena);
    for (const char *text; (text = va_arg(values, const char *));)
        end = stpcpy(end, text);
    va_end(values);
    return joined;
}

char *text_trim(struct arena *arena, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return text_slice(arena, text, length);
}

char *text_replace(struct arena *arena, const char *text, const char *old, const char *with)
{
    struct buffer out = {.arena = arena};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        buffer_add(&out, "%.*s%s", (int)(found - text), text, with);
    buffer_add(&out, "%s", text);
    return out.data;
}

const char *text_shell_word(struct arena *arena, const char *text)
{
    bool plain = *text;
    for (const char *at = text; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=/.,:@", *at));
    return plain ? text : text_format(arena, "'%s'", text_replace(arena, text, "'", "'\\''"));
}

bool text_equal(const char *left, const char *right)
{
    // Most calls look a name up in a list, where the first letter tells most names apart.
    return left == right || (left && right && *left == *right && strcmp(left, right) == 0);
}

bool text_starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_is_word(const char *text, const char *punctuation)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(punctuation, *at))
            return false;
    return *text;
}

bool text_ends(const char *text, const char *end)
{
    size_t length = strlen(text), wanted = strlen(end);
    return length >= wanted && strcmp(text + length - wanted, end) == 0;
}

strings text_split(struct arena *arena, const char *text, const char *separators)
{
    strings parts = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        PUSH(arena, parts, text_slice(arena, text, length));
        text += length;
    }
    return parts;
}

char *strings_join(struct arena *arena, strings list, const char *separator)
{
    size_t size = 1 + list.count * strlen(separator);
    FOR_EACH (item, list)
        size += strlen(*item);
    char *joined = arena_alloc(arena, size), *end = joined;
    FOR_EACH (item, list)
        end = stpcpy(item == list.items ? end : stpcpy(end, separator), *item);
    return joined;
}

bool strings_have(strings list, const char *text)
{
    FOR_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

void strings_add_once(struct arena *arena, strings *list, const char *text)
{
    if (!strings_have(*list, text))
        PUSH(arena, *list, text);
}

void strings_drop_repeats(strings *list)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct map seen = map_with_room(scratch, list->count);
    size_t kept = 0;
    FOR_EACH (item, *list) {
        map_put(scratch, &seen, *item, *item);
        if (seen.count > kept)
            list->items[kept++] = *item;
    }
    list->count = kept;
}

void strings_add_all(struct arena *arena, strings *list, strings more)
{
    FOR_EACH (item, more)
        PUSH(arena, *list, *item);
}

void strings_add_until_null(struct arena *arena, strings *list, ...)
{
    va_list values;
    va_start(values, list);
    for (const char *text; (text = va_arg(values, const char *));)
        PUSH(arena, *list, text);
    va_end(values);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(strings *list)
{
    SORT(*list, compare_strings);
}

enum { LONGEST_SUGGESTION = 40 };

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

// Case is ignored, and swapping two neighbours is one edit.
static size_t edit_distance(const char *left, const char *right)
{
    size_t rows = strlen(left), columns = strlen(right);
    if (rows > LONGEST_SUGGESTION || columns > LONGEST_SUGGESTION)
        return LONGEST_SUGGESTION;
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ =
                tolower((unsigned char)left[i - 1]) != tolower((unsigned char)right[j - 1]);
            cost[i][j] =
                smaller(cost[i - 1][j - 1] + differ, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *text_did_you_mean(struct arena *arena, const char *word, strings known)
{
    const char *best = NULL;
    size_t limit = strlen(word) < 5 ? 2 : 3;
    FOR_EACH (candidate, known) {
        size_t distance = edit_distance(word, *candidate);
        if (distance < limit) {
            limit = distance;
            best = *candidate;
        }
    }
    return best ? text_format(arena, "; did you mean '%s'?", best) : "";
}

// Makes room for `length` more bytes and a NUL, and returns where they go.
static char *reserve(struct buffer *buffer, size_t length)
{
    if (!buffer->data || buffer->length + length >= buffer->capacity) {
        buffer->capacity = buffer->length * 2 + length + 1;
        char *larger = arena_alloc(buffer->arena, buffer->capacity);
        buffer->data = buffer->data ? memcpy(larger, buffer->data, buffer->length) : larger;
    }
    char *end = buffer->data + buffer->length;
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
    return end;
}

void buffer_vadd(struct buffer *buffer, const char *format, va_list values)
{
    char small[4096]; // most texts fit, and are then formatted only once
    va_list again;
    va_copy(again, values);
    size_t length = (size_t)vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < sizeof small)
        buffer_add_bytes(buffer, small, length);
    else
        vsnprintf(reserve(buffer, length), length + 1, format, values);
}

void buffer_add(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    buffer_vadd(buffer, format, values);
    va_end(values);
}

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t length)
{
    memcpy(reserve(buffer, length), bytes, length);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

const char *strings_shell_line(struct arena *arena, strings words)
{
    UNSHARE(arena, words);
    FOR_EACH (word, words)
        *word = text_shell_word(arena, *word);
    return strings_join(arena, words, " ");
}
