#include "cli/command.h"
#include "inspect/graph_formats.h"

#include <stdio.h>

static bool run(struct invocation *call, struct error *error)
{
    struct options *options = &call->options;
    if (options->json && options->format && !text_equal(options->format, "json"))
        return error_set(error, ERROR_INPUT, "give --json or --format %s, not both",
                         options->format);
    options->json |= text_equal(options->format, "json");
    options->request.gcc_from_lock = true;
    struct graph graph;
    if (!invocation_resolve(call, &graph, error))
        return false;
    strings folders = catalog_folders(call->project.catalog);
    if (options->json)
        invocation_print_json(call, graph_as_json(call->arena, &graph, folders));
    else if (text_equal(options->format, "dot"))
        fputs(graph_as_dot(call->arena, &graph), stdout);
    else
        fputs(graph_as_tree(call->arena, &graph, folders), stdout);
    return true;
}

const struct command command_resolve = {
    .name = "resolve",
    .arguments = "[SPEC...]",
    .summary = "choose versions and features, or explain why there is no choice",
    .details = "It builds nothing and writes nothing. For example:\n"
               "  hpcbuild resolve --variant ofed5 --with cuda\n"
               "  hpcbuild resolve 'openmpi 4.1 +ucx' 'ucx >=1.13' --format dot",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_FORMAT | OPTIONS_JSON,
    .run = run,
};
