// How a long step tells the command line what it is doing, since nothing else prints.
#pragma once

#include "util/error.h"

enum progress_kind {
    PROGRESS_PHASE,  // `subject` starts the phase `text`
    PROGRESS_DETAIL, // a passing figure within the phase, such as "12 of 25 MB"
    PROGRESS_DONE,   // `subject` has ended; `text` says how, as in "built"
    PROGRESS_NOTE,   // a line worth keeping; `subject` may be NULL
    PROGRESS_REMARK, // a note that --quiet leaves out
    PROGRESS_LOG,    // `subject` writes its output to the file `text`, from that file's start
};

struct progress {
    void (*report)(void *context, enum progress_kind kind, const char *subject, const char *text);
    void (*tick)(void *context); // time has passed; may be NULL
    void *context;
};

// A NULL `progress` is silent.
void progress_report(const struct progress *progress, enum progress_kind kind, const char *subject,
                     const char *format, ...) PRINTF(4);
void progress_tick(const struct progress *progress);

double clock_seconds(void); // monotonic
