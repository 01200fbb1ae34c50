// A subcommand. commands/NAME.c defines `command_NAME`, and the build lists them all.
#pragma once

#include "cli/session.h"

struct command {
    const char *name;
    const char *arguments; // as in "[SPEC...]"
    const char *summary;
    const char *details; // more lines for its own help, or NULL
    unsigned option_groups;
    bool works; // session_begin_work comes first
    // A false with no error text exits 1 in silence: the command has printed its own "no".
    bool (*run)(struct session *session, struct error *error);
};

extern const struct command *const all_commands[]; // ends with NULL
