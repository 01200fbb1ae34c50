#include "pipeline/gather.h"
#include "cli/command.h"
#include "cli/display.h"
#include "util/json.h"

#include <stdio.h>

static void print_json(struct invocation *call, const struct gathering *gathering)
{
    json_t *files = json_array();
    FOR_EACH (file, gathering->files)
        json_array_append_new(files,
                              json_pack("{ss ss}", "title", file->title, "digest", file->digest));
    invocation_print_json(call, json_pack("{ss so so}", "folder", gathering->folder, "locks",
                                          json_strings(gathering->locks), "files", files));
}

static void print_text(struct invocation *call, const struct gathering *gathering)
{
    display_close(&call->progress);
    FOR_EACH (file, gathering->files)
        printf("%.12s  %s\n", file->digest, file->title);
    printf("%s has the downloads of %s\n", gathering->folder,
           strings_join(call->arena, gathering->locks, ", "));
    puts("next: carry it and the project to the build host, and add there: --offline --locked "
         "--mirror FOLDER");
}

static bool run(struct invocation *call, struct error *error)
{
    strings words = call->options.paths;
    if (words.count != 1)
        return error_set(error, ERROR_INPUT, "gather takes one folder: hpcbuild gather FOLDER");
    struct gathering gathering = {.folder = words.items[0]};
    if (!gather(&call->runtime, &call->options.project, &gathering, error))
        return false;
    (call->options.json ? print_json : print_text)(call, &gathering);
    return true;
}

const struct command command_gather = {
    .name = "gather",
    .arguments = "FOLDER",
    .summary = "copy all that the locks need into a folder, for a host with no network",
    .details =
        "It takes every lock of the project, or the lock of --variant and of its base. Each\n"
        "target and each flavour of a lock is covered. No lock is written.",
    .option_groups = OPTIONS_CATALOG | OPTIONS_CACHE | OPTIONS_JSON,
    .works = true,
    .run = run,
};
