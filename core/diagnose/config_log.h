// The tests that an autoconf config.log records.
#pragma once

#include "util/text.h"

struct config_test {
    const char *title;   // "checking for ..."
    const char *result;  // NULL if configure stopped within it
    const char *command; // the last one that failed with a message, or NULL
    strings messages;    // what that command said, less the noise
    size_t line;         // of the command, or else the title; from 1
};
typedef VECTOR(struct config_test) config_tests;

// False unless the log records an error that starts with `message`. The tests are those before it.
bool config_log_read(struct arena *arena, const char *path, const char *message,
                     config_tests *tests);
