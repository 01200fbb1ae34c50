// The command line's options: one table for parsing and for --help.
#pragma once

#include "matrix/selection.h"
#include "operations/operation_options.h"
#include "shell/save_patch.h"
#include "test/test_stack.h"

enum option_group {
    OPTIONS_JSON = 1 << 0,
    OPTIONS_CATALOG = 1 << 1, // which recipes and variant
    OPTIONS_REQUEST = 1 << 2, // what to resolve
    OPTIONS_FORMAT = 1 << 3,
    OPTIONS_ONLY = 1 << 4,
    OPTIONS_SANDBOX = 1 << 5,
    OPTIONS_BUILD = 1 << 6,
    OPTIONS_PUBLISH = 1 << 7,
    OPTIONS_NEW = 1 << 8,
    OPTIONS_REPOSITORY = 1 << 9, // where the repository is
    OPTIONS_CHECK = 1 << 10,
    OPTIONS_FETCH = 1 << 11,
    OPTIONS_CACHE = 1 << 12,
    OPTIONS_EXECUTOR = 1 << 13,
    OPTIONS_MATRIX = 1 << 14,
    OPTIONS_GC = 1 << 15,
    OPTIONS_DRY_RUN = 1 << 16,
    OPTIONS_TEST = 1 << 17,
    OPTIONS_BUMP = 1 << 18,
    OPTIONS_UPDATE = 1 << 19,
    OPTIONS_SHELL = 1 << 22,
    OPTIONS_FAILURE = 1 << 23, // what a failed build leaves
    OPTIONS_KEY = 1 << 24,
    OPTIONS_PROMOTE = 1 << 25,
    OPTIONS_PRUNE = 1 << 26,
    OPTIONS_DIFF = 1 << 27,
    OPTIONS_RESOLVE = OPTIONS_CATALOG | OPTIONS_REQUEST,
};

struct shell_options {
    strings command; // the arguments after "--"
    bool fresh, retry;
    struct patch_request patch;
};

struct options {
    strings words; // what is not an option; a range or feature is joined to the word before it
    strings paths; // the same as they were typed, for a command that takes folders
    bool help, json, quiet, print_missing, dry_run, downloads, rebuild, no_spec;
    const char *format, *name, *older_than, *max_size, *failed_logs, *archive, *sign_into,
        *promote_to;
    strings providers, repositories;
    // Each stage's own options.
    struct runtime_options runtime;
    struct project_options project;
    struct request_options request;
    struct plan_options plan;
    struct run_options run;
    struct publish_options publish;
    struct matrix_options matrix;
    struct test_options test;
    struct shell_options shell;
    struct operation_options operation;
};

bool options_parse(struct arena *arena, const char *command, unsigned groups, strings arguments,
                   struct options *options, struct error *error);
const char *options_help(struct arena *arena, unsigned groups);
// Turns options back into arguments. `names` lists the wanted options, with spaces between.
strings options_arguments(struct arena *arena, const struct options *options, const char *names);
// Read a number with a unit, as seconds or bytes. The result is -1 if `text` is NULL.
bool options_read_age(struct arena *arena, const char *text, double *seconds, struct error *error);
bool options_read_size(struct arena *arena, const char *text, double *bytes, struct error *error);
