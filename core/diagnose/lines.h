// A log as lines, and what compilers' and linkers' errors look like. Private to core/diagnose.
#pragma once

#include "util/text.h"

#include <stdint.h>

#define NO_LINE SIZE_MAX

strings log_lines(struct arena *arena, const char *text); // without colours; empty lines stay
// Adds a line that is fit to print: of bounded length, and valid UTF-8.
void log_quote(struct arena *arena, strings *out, const char *indent, const char *line);
// The regular files of that name below `tree`, newest first.
strings log_files(struct arena *arena, const char *tree, const char *name);
strings log_read(struct arena *arena, const char *path); // none if it is unreadable

bool line_has_any(const char *line, const char *const *parts); // `parts` ends with NULL
bool line_is_tool_error(const char *line);

// Each gives nothing unless the output shows its kind of failure.
strings diagnose_autoconf(struct arena *arena, strings output, const char *tree);
strings diagnose_cmake(struct arena *arena, strings output, const char *tree);
strings diagnose_make(struct arena *arena, strings output);
