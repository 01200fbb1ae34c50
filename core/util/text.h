// Strings, lists of strings and a string builder, all in an arena.
#pragma once

#include "util/arena.h"
#include "util/error.h"

#include <stdarg.h>

char *text_copy(struct arena *arena, const char *text); // NULL stays NULL
char *text_slice(struct arena *arena, const char *text, size_t length);
char *text_format(struct arena *arena, const char *format, ...) PRINTF(2);
char *text_vformat(struct arena *arena, const char *format, va_list values);
// Joins its arguments. In an inner loop, this is several times faster than text_format.
#define TEXT_CONCAT(arena, ...) text_concat_until_null(arena, __VA_ARGS__, NULL)
char *text_concat_until_null(struct arena *arena, ...) __attribute__((sentinel));
char *text_trim(struct arena *arena, const char *text);
char *text_replace(struct arena *arena, const char *text, const char *old, const char *with);
// The text as one word for a POSIX shell, quoted only if it has to be.
const char *text_shell_word(struct arena *arena, const char *text);

bool text_equal(const char *left, const char *right); // either may be NULL
bool text_starts(const char *text, const char *start);
bool text_ends(const char *text, const char *end);
// Whether the text is not empty, and has only letters, digits and characters of `punctuation`.
bool text_is_word(const char *text, const char *punctuation);

typedef VECTOR(const char *) strings;

// Splits at any of the separators, and drops empty parts.
strings text_split(struct arena *arena, const char *text, const char *separators);
char *strings_join(struct arena *arena, strings list, const char *separator);
const char *strings_shell_line(struct arena *arena, strings words);
bool strings_have(strings list, const char *text);
void strings_add_once(struct arena *arena, strings *list, const char *text);
// Keeps the first of equal items. For a long list, use this in place of strings_add_once.
void strings_drop_repeats(strings *list);
void strings_add_all(struct arena *arena, strings *list, strings more);
void strings_sort(strings *list);
// Appends each argument: STRINGS_ADD(arena, &argv, "--bind", from, to).
#define STRINGS_ADD(arena, list, ...) strings_add_until_null(arena, list, __VA_ARGS__, NULL)
void strings_add_until_null(struct arena *arena, strings *list, ...) __attribute__((sentinel));

// "; did you mean 'x'?" for the known word nearest to a misspelt one, or "".
const char *text_did_you_mean(struct arena *arena, const char *word, strings known);

// Start one as `struct buffer out = {.arena = arena}`.
struct buffer {
    struct arena *arena;
    char *data;
    size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const char *format, ...) PRINTF(2);
void buffer_vadd(struct buffer *buffer, const char *format, va_list values)
    __attribute__((nonnull(2)));
void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t length);
const char *buffer_text(const struct buffer *buffer); // "" when empty
