#include "util/progress.h"

#include "util/text.h"

#include <time.h>

void progress_report(const struct progress *progress, enum progress_kind kind, const char *subject,
                     const char *format, ...)
{
    if (!progress)
        return;
    AUTO_ARENA struct arena *arena = arena_new();
    va_list values;
    va_start(values, format);
    progress->report(progress->context, kind, subject, text_vformat(arena, format, values));
    va_end(values);
}

void progress_tick(const struct progress *progress)
{
    if (progress && progress->tick)
        progress->tick(progress->context);
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
