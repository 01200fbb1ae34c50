#include "operations/prune.h"
#include "cli/command.h"
#include "util/json.h"

#include <stdio.h>

static void report(struct invocation *call, const struct operation *pruning,
                   const struct pruned *pruned)
{
    if (call->options.json) {
        json_t *object = operation_json(pruning);
        json_object_set_new(object, "removed", json_strings(pruned->files));
        json_object_set_new(object, "freed", json_integer(pruned->bytes));
        json_object_set_new(object, "oldest_kept", json_integer((json_int_t)pruned->oldest_kept));
        invocation_print_json(call, object);
        return;
    }
    const char *verb = pruning->options->dry_run ? "would delete" : "deleted";
    FOR_EACH (file, pruned->files)
        printf("%s %s\n", verb, *file);
    printf("%s: %s %zu RPMs (%.1f MiB), keeping publication %zu and later\n",
           pruning->repository.shown, verb, pruned->files.count, (double)pruned->bytes / 0x1p20,
           pruned->oldest_kept);
}

static bool run(struct invocation *call, struct error *error)
{
    struct options *options = &call->options;
    if (options->paths.count != 1 || (!options->operation.keep && !options->older_than))
        return error_set(error, ERROR_INPUT,
                         "prune needs a repository and a limit: hpcbuild prune REPOSITORY --keep "
                         "N, or --older-than AGE");
    struct operation pruning = {.options = &options->operation,
                                .repository =
                                    place_repository(&call->runtime, options->paths.items[0])};
    struct pruned pruned = {0};
    if (!options_read_age(call->arena, options->older_than, &options->operation.max_age, error) ||
        !prune_repository(&pruning, &pruned, error))
        return false;
    report(call, &pruning, &pruned);
    return true;
}

const struct command command_prune = {
    .name = "prune",
    .arguments = "REPOSITORY",
    .summary = "delete the RPMs that no kept publication needs",
    .details = "With both limits, it keeps what either of them keeps. A signed repository's new\n"
               "index is signed with the key that the repository has.",
    .option_groups = OPTIONS_PRUNE | OPTIONS_KEY | OPTIONS_JSON,
    .run = run,
};
