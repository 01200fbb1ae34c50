// Splits logs into lines, and recognises the errors of compilers and linkers. Private to
// core/diagnose.
#pragma once

#include "util/text.h"

#include <stdint.h>

#define NO_LINE SIZE_MAX

// Splits a text into lines, and removes colour codes. Empty lines are kept. Of a very long text,
// only the last million lines are.
strings log_lines(struct arena *arena, const char *text);
// Adds a line to `out` for printing. A long line is shortened, and a line that is not UTF-8 gets a
// "?" for each byte outside ASCII.
void log_quote(struct arena *arena, strings *out, const char *indent, const char *line);
// The regular files of that name below `tree`, newest first.
strings log_files(struct arena *arena, const char *tree, const char *name);
strings log_read(struct arena *arena, const char *path); // no lines if the file is unreadable

bool line_has_any(const char *line, const char *const *parts); // `parts` ends with NULL
bool line_is_tool_error(const char *line);
// Quotes the first error of a compiler or linker in the lines `from` up to `end`, with its place
// and its excerpt of the source. False if there is no such error.
bool quote_first_error(struct arena *arena, strings *out, strings output, size_t from, size_t end);

// Each returns the lines that explain a failure of its tool, or none if the output shows no such
// failure.
strings diagnose_autoconf(struct arena *arena, strings output, const char *tree);
strings diagnose_cmake(struct arena *arena, strings output, const char *tree);
strings diagnose_make(struct arena *arena, strings output);
