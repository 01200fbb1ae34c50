#include "diagnose/diagnose.h"

#include "diagnose/lines.h"

enum { LAST_LINES = 10 };

static strings last_lines(struct arena *arena, strings output)
{
    size_t start = output.count;
    for (int wanted = LAST_LINES; start && wanted;)
        wanted -= *output.items[--start] != '\0';
    strings out = {0};
    for (size_t i = start; i < output.count; i++)
        if (*output.items[i])
            log_quote(arena, &out, "", output.items[i]);
    return out;
}

strings diagnose_step(struct arena *arena, const char *output, const char *tree)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    strings lines = log_lines(scratch, output);
    strings found = diagnose_autoconf(scratch, lines, tree);
    if (!found.count)
        found = diagnose_cmake(scratch, lines, tree);
    if (!found.count)
        found = diagnose_make(scratch, lines);
    if (!found.count)
        found = last_lines(scratch, lines);
    strings kept = {0};
    FOR_EACH (line, found)
        PUSH(arena, kept, text_copy(arena, *line));
    return kept;
}
