#include "cli/display.h"

#include "util/file.h"
#include "util/map.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// CI runners end a job that prints nothing for some minutes.
enum { LONGEST_SILENCE = 60 };

struct activity {
    const char *subject;
    char phase[80], detail[80];
    double started;
    bool running;
    const char *log; // the file that --verbose follows, or NULL
    off_t shown;     // how many of its bytes have been shown
};

struct display {
    struct arena *arena;
    enum verbosity verbosity;
    bool live;
    int lines_drawn;
    double last_output;
    VECTOR(struct activity) activities;
    struct map notes; // each note is shown once, though many cells of a matrix report it
};

static void print_activity(const struct activity *activity, const char *state, int width)
{
    char line[256];
    int seconds = (int)(clock_seconds() - activity->started);
    snprintf(line, sizeof line, "%-12s %2d:%02d  %s%s%s", activity->subject, seconds / 60,
             seconds % 60, state, *activity->detail ? "  " : "", activity->detail);
    fprintf(stderr, "%.*s\n", width, line);
}

static void erase(struct display *display)
{
    if (display->lines_drawn)
        fprintf(stderr, "\033[%dA\033[J", display->lines_drawn);
    display->lines_drawn = 0;
}

// The live lines are cut to the terminal's size, since a line that wraps or scrolls off the screen
// cannot be erased.
static void print_running(struct display *display)
{
    struct winsize size = {0};
    if (!display->live || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col)
        size = (struct winsize){.ws_row = 24, .ws_col = 200};
    erase(display);
    FOR_EACH (activity, display->activities) {
        if (!activity->running || display->lines_drawn + 1 >= size.ws_row)
            continue;
        print_activity(activity, activity->phase, size.ws_col - 1);
        display->lines_drawn += display->live;
    }
    display->last_output = clock_seconds();
}

// Prints the log's new lines. A line that is still being written waits, unless `to_end` is set.
static void print_log(struct display *display, struct activity *activity, bool to_end)
{
    char bytes[65536];
    ssize_t count;
    AUTO_FD int fd = activity->log ? open(activity->log, O_RDONLY | O_CLOEXEC) : -1;
    while (fd >= 0 && (count = pread(fd, bytes, sizeof bytes, activity->shown)) > 0) {
        const char *line = bytes, *end = bytes + count;
        const char *last_newline = memrchr(bytes, '\n', (size_t)count);
        if (last_newline)
            end = last_newline + 1;
        else if (!to_end && count < (ssize_t)sizeof bytes)
            return;
        while (line < end) {
            const char *newline = memchr(line, '\n', (size_t)(end - line));
            int length = (int)((newline ? newline : end) - line);
            fprintf(stderr, "%s | %.*s\n", activity->subject, length, line);
            line += length + (newline != NULL);
        }
        activity->shown += end - bytes;
        display->last_output = clock_seconds();
    }
}

static void tick(void *context)
{
    struct display *display = context;
    if (display->verbosity == DISPLAY_QUIET)
        return;
    FOR_EACH (activity, display->activities)
        if (activity->running)
            print_log(display, activity, false);
    if (clock_seconds() - display->last_output >= (display->live ? 0.2 : LONGEST_SILENCE))
        print_running(display);
}

static struct activity *activity_of(struct display *display, const char *subject)
{
    FOR_EACH (activity, display->activities)
        if (activity->running && text_equal(activity->subject, subject))
            return activity;
    PUSH(display->arena, display->activities,
         {.subject = text_copy(display->arena, subject),
          .started = clock_seconds(),
          .running = true});
    return &display->activities.items[display->activities.count - 1];
}

static bool is_new_note(struct display *display, const char *subject, const char *text)
{
    const char *note = text_format(display->arena, "%s %s", subject ? subject : "", text);
    bool known = map_get(&display->notes, note);
    map_put(display->arena, &display->notes, note, note);
    return !known;
}

static void report(void *context, enum progress_kind kind, const char *subject, const char *text)
{
    struct display *display = context;
    bool is_note = kind == PROGRESS_NOTE || kind == PROGRESS_REMARK;
    if ((display->verbosity == DISPLAY_QUIET && kind != PROGRESS_NOTE) ||
        (display->verbosity != DISPLAY_VERBOSE && kind == PROGRESS_LOG) ||
        (is_note && !is_new_note(display, subject, text)))
        return;
    struct activity *activity = is_note ? NULL : activity_of(display, subject);
    if (kind == PROGRESS_LOG) {
        activity->log = text_copy(display->arena, text);
        return;
    }
    if (activity)
        print_log(display, activity, kind == PROGRESS_DONE);
    if (activity)
        snprintf(activity->detail, sizeof activity->detail, "%s",
                 kind == PROGRESS_DETAIL ? text : "");
    if (kind == PROGRESS_DETAIL) {
        tick(display);
        return;
    }
    erase(display);
    if (activity) {
        snprintf(activity->phase, sizeof activity->phase, "%s", text);
        activity->running = kind == PROGRESS_PHASE;
        if (!activity->running || !display->live)
            print_activity(activity, text, 255);
    } else {
        fprintf(stderr, "%s%s%s\n", subject ? subject : "", subject ? ": " : "", text);
    }
    display->last_output = clock_seconds();
    if (display->live)
        print_running(display);
}

struct progress display_open(struct arena *arena, enum verbosity verbosity)
{
    struct display *display = NEW(arena, struct display);
    display->arena = arena;
    display->verbosity = verbosity;
    display->live =
        verbosity == DISPLAY_NORMAL && isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
    display->last_output = clock_seconds();
    return (struct progress){report, tick, display};
}

void display_close(const struct progress *progress)
{
    if (progress->context)
        erase(progress->context);
}
