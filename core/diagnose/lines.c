#include "diagnose/lines.h"

#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <ctype.h>
#include <fnmatch.h>
#include <jansson.h>
#include <string.h>

enum { KEPT_AT_EACH_END = 150, LARGEST_LOG = 64 << 20, MOST_LINES = 1000000 };

static const char *plain_line(struct arena *arena, const char *start, const char *end)
{
    char *line = arena_alloc(arena, (size_t)(end - start) + 1), *to = line;
    for (const char *at = start; at < end; at++) {
        if (at[0] == '\033' && at[1] == '[')
            for (at += 2; at < end && !isalpha((unsigned char)*at);)
                at++;
        else if (*at == '\t' || !iscntrl((unsigned char)*at))
            *to++ = *at;
    }
    return line;
}

static const char *last_lines(const char *text, size_t count)
{
    const char *start = text + strlen(text);
    for (size_t i = 0; start && i <= count; i++)
        start = memrchr(text, '\n', (size_t)(start - text));
    return start ? start + 1 : text;
}

strings log_lines(struct arena *arena, const char *text)
{
    strings lines = {0};
    for (text = last_lines(text, MOST_LINES); *text;) {
        const char *end = strchrnul(text, '\n');
        PUSH(arena, lines, plain_line(arena, text, end));
        text = *end ? end + 1 : end;
    }
    return lines;
}

void log_quote(struct arena *arena, strings *out, const char *indent, const char *line)
{
    size_t length = strlen(line);
    char *text = length <= 2 * (size_t)KEPT_AT_EACH_END
                     ? text_format(arena, "%s%s", indent, line)
                     : text_format(arena, "%s%.*s [...] %s", indent, KEPT_AT_EACH_END, line,
                                   line + length - KEPT_AT_EACH_END);
    json_auto_t *valid = json_string(text);
    for (char *at = text; !valid && *at; at++)
        if (!isascii((unsigned char)*at))
            *at = '?';
    PUSH(arena, *out, text);
}

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct tree_entry *)left)->status.st_mtim,
                          *b = &((const struct tree_entry *)right)->status.st_mtim;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec > b->tv_sec ? -1 : 1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

strings log_files(struct arena *arena, const char *tree, const char *name)
{
    AUTO_ERROR struct error unreadable = {0};
    tree_entries entries = {0}, logs = {0};
    tree_list(arena, tree, &entries, &unreadable);
    FOR_EACH (entry, entries)
        if (S_ISREG(entry->status.st_mode) && entry->status.st_size <= LARGEST_LOG &&
            text_equal(path_name(entry->path), name))
            PUSH(arena, logs, *entry);
    SORT(logs, newest_first);
    strings paths = {0};
    FOR_EACH (log, logs)
        PUSH(arena, paths, path_join(arena, tree, log->path));
    return paths;
}

strings log_read(struct arena *arena, const char *path)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    const char *text = file_read_tail(scratch, path, 0, LARGEST_LOG);
    return log_lines(arena, text ? text : "");
}

bool line_has_any(const char *line, const char *const *parts)
{
    for (; *parts; parts++)
        if (strstr(line, *parts))
            return true;
    return false;
}

// Whether the line is an error of a compiler that does not write "error:" as gcc and clang do.
static bool is_vendor_error(const char *line)
{
    static const char *const patterns[] = {
        "*: error #[0-9]*",                   // Intel
        "*: catastrophic error*",             // Intel and NVIDIA
        "*: command line error*",             // Intel
        "[NPF]*-[SF]-[0-9][0-9][0-9][0-9]-*", // NVIDIA, PGI and the older Flang
        "nv*-Error-*",
        "nv*-Fatal-*", // NVIDIA's compiler drivers
        "nvcc fatal *",
        "nvlink error *",
        "nvlink fatal *",
        "ptxas*error *:*",
        "ptxas fatal *",
        "*-[0-9]* *: ERROR *",                     // Cray
        "*15[0-9][0-9]-[0-9][0-9][0-9]* ([SU]) *", // IBM
        "jwd[0-9]*i-[su] *",                       // Fujitsu
        "error: *",                                // LLVM's Flang, and rustc
        "*meson.build:*: ERROR: *",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], line, 0) == 0)
            return true;
    return false;
}

bool line_is_tool_error(const char *line)
{
    static const char *const signs[] = {
        ": error:",
        ":   error:",
        ": fatal error:",
        ": Error:",
        ": Fatal Error:",
        "internal compiler error:",
        "undefined reference to",
        "multiple definition of",
        "cannot find -l",
        "ld: cannot find",
        "not found (try using -rpath",
        "can not be used when making",
        "DSO missing from command line",
        "error while loading shared libraries",
        "No space left on device",
        "Disk quota exceeded",
        NULL,
    };
    // Lines with these only repeat or quote an error: the compiler's summary, a note, or an excerpt
    // of the source.
    static const char *const echoes[] = {"collect2: error: ld returned", "linker command failed",
                                         ": note:", " | ", NULL};
    if (line_has_any(line, echoes) || text_starts(line, "configure:") ||
        (strstr(line, ": warning:") && !strstr(line, ", needed by")))
        return false;
    return line_has_any(line, signs) || text_starts(line, "Error: ") ||
           text_starts(line, "Fatal Error: ") || is_vendor_error(line);
}
