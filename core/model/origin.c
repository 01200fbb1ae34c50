#include "model/origin.h"

const char *origin_text(struct arena *arena, struct origin origin)
{
    return origin.file ? text_format(arena, "%s:%d", origin.file, origin.line) : "command line";
}

bool origin_error(struct error *error, struct origin origin, const char *format, ...)
{
    AUTO_ARENA struct arena *arena = arena_new();
    va_list values;
    va_start(values, format);
    const char *cause = text_vformat(arena, format, values);
    va_end(values);
    if (!origin.file)
        return error_set(error, ERROR_INPUT, "%s", cause);
    return error_set(error, ERROR_INPUT, "%s: %s", origin_text(arena, origin), cause);
}
