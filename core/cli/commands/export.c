#include "cli/command.h"
#include "inspect/spack.h"

#include <stdio.h>

static bool run(struct invocation *call, struct error *error)
{
    strings *words = &call->options.words;
    if (!words->count || !text_equal(words->items[0], "spack"))
        return error_set(error, ERROR_INPUT,
                         "export needs a format first, and has only one: hpcbuild export spack "
                         "--variant NAME");
    strings specs = {0};
    for (size_t i = 1; i < words->count; i++)
        PUSH(call->arena, specs, words->items[i]);
    *words = specs;
    struct graph graph;
    if (!invocation_resolve(call, &graph, error))
        return false;
    const char *yaml = spack_packages_yaml(call->arena, &graph, error);
    if (yaml)
        fputs(yaml, stdout);
    return yaml != NULL;
}

const struct command command_export = {
    .name = "export",
    .arguments = "spack [SPEC...]",
    .summary = "print a packages.yaml that offers the stack to Spack as externals",
    .option_groups = OPTIONS_RESOLVE,
    .run = run,
};
