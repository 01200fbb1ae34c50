#include "verify/cause.h"

#include <ctype.h>
#include <elf.h>
#include <regex.h>
#include <string.h>

enum { CONTEXT = 40, SHORTEST_TEXT = 6, LONGEST_SORTED = 2 << 20 };

static const char dates[] =
    "[0-9]{2}:[0-9]{2}|[0-9]{4}-[0-9]{2}-[0-9]{2}|(^|[^0-9a-f])[12][0-9]{9}($|[^0-9a-f])|"
    "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* +[0-9]";

// The printable text around an offset, or NULL if there is too little to be text.
static const char *text_at(struct arena *arena, struct bytes file, size_t at)
{
    size_t start = at, end = at;
    while (start && at - start < CONTEXT && isprint((unsigned char)file.data[start - 1]))
        start--;
    while (end < file.length && end - at < CONTEXT && isprint((unsigned char)file.data[end]))
        end++;
    return end - start >= SHORTEST_TEXT ? text_slice(arena, file.data + start, end - start) : NULL;
}

static bool has_date(const char *text)
{
    regex_t pattern;
    regcomp(&pattern, dates, REG_EXTENDED | REG_NOSUB);
    bool found = regexec(&pattern, text, 0, NULL, 0) == 0;
    regfree(&pattern);
    return found;
}

static bool is_reordered(struct arena *arena, struct bytes first, struct bytes second)
{
    if (first.length != second.length || first.length > LONGEST_SORTED ||
        strlen(first.data) != first.length)
        return false;
    strings one = text_split(arena, first.data, " \n"),
            other = text_split(arena, second.data, " \n");
    strings_sort(&one);
    strings_sort(&other);
    return text_equal(strings_join(arena, one, " "), strings_join(arena, other, " "));
}

const char *cause_of_difference(struct arena *arena, struct bytes first, struct bytes second)
{
    if (is_reordered(arena, first, second))
        return "the same words in another order; sort what a folder's listing or a parallel make "
               "gives";
    // The first difference between two programs is their build id, which tells nothing. So look for
    // a difference that lies within text.
    for (size_t at = 0; at < first.length && at < second.length; at++) {
        const char *one = first.data[at] == second.data[at] ? NULL : text_at(arena, first, at),
                   *other = one ? text_at(arena, second, at) : NULL;
        if (!other)
            continue;
        const char *cause = has_date(one) ? "the time of the build; use $SOURCE_DATE_EPOCH"
                            : strstr(one, "/tmp/") || strstr(one, "/proc/")
                                ? "a temporary name"
                                : "random or host-specific text";
        return text_format(arena, "%s: '%s' became '%s'", cause, one, other);
    }
    if (text_starts(first.data, ELFMAG))
        return "random bytes or a time compiled in, or objects linked in another order";
    return text_starts(first.data, "\x1f\x8b") ? "a time in gzip's header; use gzip -n"
                                               : "random bytes, or a time in a binary form";
}
