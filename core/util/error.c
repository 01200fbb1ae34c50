#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_text(struct error *error, enum error_kind kind, const char *format, va_list values)
{
    char *text;
    if (vasprintf(&text, format, values) < 0)
        abort();
    free(error->text);
    *error = (struct error){kind, text};
}

bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    set_text(error, kind, format, values);
    va_end(values);
    return false;
}

bool error_errno(struct error *error, const char *format, ...)
{
    const char *cause = strerror(errno);
    va_list values;
    va_start(values, format);
    set_text(error, ERROR_FAILED, format, values);
    va_end(values);
    return error_set(error, ERROR_FAILED, "%s: %s", error->text, cause);
}

void error_clear(struct error *error)
{
    free(error->text);
    *error = (struct error){0};
}
