#include "operations/sign.h"
#include "cli/command.h"

#include <stdio.h>

static bool run(struct invocation *call, struct error *error)
{
    const struct options *options = &call->options;
    if (options->paths.count != 1 || !options->operation.key)
        return error_set(error, ERROR_INPUT,
                         "sign needs a repository and a key: hpcbuild sign REPOSITORY --key KEY");
    struct operation signing = {.options = &options->operation,
                                .repository =
                                    place_repository(&call->runtime, options->paths.items[0])};
    if (!sign_repository(&signing, error))
        return false;
    const char *signer = signing.publication.record.signer;
    if (options->json)
        invocation_print_json(call, operation_json(&signing));
    else
        printf("%s is %s signed with %s\n", signing.repository.shown,
               signing.changes ? "now" : "already", signer);
    return true;
}

const struct command command_sign = {
    .name = "sign",
    .arguments = "REPOSITORY",
    .summary = "sign a finished repository, or change its key",
    .details = "The signed RPMs get new paths, so nodes may go on reading meanwhile.",
    .option_groups = OPTIONS_KEY | OPTIONS_JSON,
    .run = run,
};
