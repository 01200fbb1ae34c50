#include "store/gc.h"
#include "build/kept_tree.h"
#include "cli/command.h"
#include "lock/known_locks.h"
#include "store/store.h"
#include "util/json.h"
#include "util/path.h"

#include <stdio.h>

static void report(struct invocation *call, const struct gc_run *gc)
{
    if (call->options.json) {
        invocation_print_json(call,
                              json_pack("{so sI sI sI}", "removed", json_strings(gc->removed),
                                        "freed", (json_int_t)gc->freed, "kept",
                                        (json_int_t)gc->kept, "in_use", (json_int_t)gc->in_use));
        return;
    }
    FOR_EACH (path, gc->removed)
        puts(*path);
    printf("%s %.1f MiB, and %.1f MiB stay in %s%s\n", gc->dry_run ? "this would free" : "freed",
           (double)gc->freed / 0x1p20, (double)gc->kept / 0x1p20, call->runtime.home,
           gc->downloads ? ", besides the downloads that locks name" : ", besides the downloads");
    if (gc->in_use)
        printf("%.1f MiB of those stay because a running build may use them\n",
               (double)gc->in_use / 0x1p20);
}

static bool save_edits(const char *tree, void *progress)
{
    AUTO_ERROR struct error error = {0};
    if (kept_tree_save_edits(tree, progress, &error))
        return true;
    progress_report(progress, PROGRESS_NOTE, "warning", "%s", error.text);
    return false;
}

static bool run(struct invocation *call, struct error *error)
{
    const struct options *options = &call->options;
    struct gc_run gc = {.downloads = options->downloads,
                        .dry_run = options->dry_run,
                        .before_tree_removal = save_edits,
                        .context = &call->progress};
    if (options->words.count)
        return error_set(error, ERROR_INPUT, "gc takes no names; see `hpcbuild gc --help`");
    if (!options_read_age(call->arena, options->older_than, &gc.max_age, error) ||
        !options_read_size(call->arena, options->max_size, &gc.max_bytes, error))
        return false;
    if (!path_is_folder(path_join(call->arena, call->runtime.home, "store")))
        return error_set(error, ERROR_INPUT,
                         "%s has no store; HPCBUILD_HOME names the folder that builds use",
                         call->runtime.home);
    if (!store_check_format(call->runtime.home, error) ||
        (gc.downloads &&
         !known_locks_digests(call->arena, call->runtime.home, &gc.locked, error)) ||
        !store_gc(call->arena, call->runtime.home, &gc, error))
        return false;
    report(call, &gc);
    return true;
}

const struct command command_gc = {
    .name = "gc",
    .arguments = "",
    .summary = "remove old builds, logs and build trees",
    .details = "With no limit it removes only what interrupted runs left. It is safe beside\n"
               "running builds, and touches no published repository and no download that a\n"
               "lock names.",
    .option_groups = OPTIONS_GC | OPTIONS_DRY_RUN | OPTIONS_JSON,
    .run = run,
};
