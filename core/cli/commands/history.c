#include "operations/history.h"
#include "cli/command.h"
#include "operations/repository_place.h"
#include "util/json.h"

#include <stdio.h>

static bool run(struct invocation *call, struct error *error)
{
    if (call->options.paths.count != 1)
        return error_set(error, ERROR_INPUT,
                         "history needs a repository: hpcbuild history REPOSITORY");
    AUTO_REPOSITORY struct repository repository =
        place_repository(&call->runtime, call->options.paths.items[0]);
    if (!place_read(&repository, error))
        return false;
    if (call->options.json)
        invocation_print_json(
            call, json_pack("{so}", "publications", history_json(call->arena, repository.record)));
    else
        fputs(history_text(call->arena, repository.record), stdout);
    return true;
}

const struct command command_history = {
    .name = "history",
    .arguments = "REPOSITORY",
    .summary = "list a repository's publications, and what each changed",
    .option_groups = OPTIONS_JSON,
    .run = run,
};
