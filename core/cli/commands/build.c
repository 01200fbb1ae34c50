#include "cli/command.h"
#include "inspect/build_results.h"

#include <stdio.h>

static void report(struct invocation *call, const struct stack *stack)
{
    node_list nodes = stack->planned->build_host.nodes;
    if (call->options.json) {
        json_t *packages = json_array();
        FOR_EACH (node, nodes)
            json_array_append_new(packages, build_result_json(stack, *node));
        invocation_print_json(call, json_pack("{ss so}", "variant", call->project.variant.variant,
                                              "packages", packages));
        return;
    }
    FOR_EACH (node, nodes)
        printf("%-12s %-10s %-9s%s\n", (*node)->id, (*node)->version,
               run_stage_status(&stack->tasks, *node), build_result_path(stack, *node));
}

static bool run(struct invocation *call, struct error *error)
{
    struct pipeline pipeline = invocation_pipeline(call);
    struct stack stack = invocation_stack(call);
    if (call->options.print_missing)
        return invocation_resolve(call, &stack.graph, error) &&
               invocation_print_missing(call, &stack.graph, error);
    if (!invocation_open_project(call, error) || !pipeline_make_one(&pipeline, &stack, NULL, error))
        return false;
    report(call, &stack);
    return true;
}

const struct command command_build = {
    .name = "build",
    .arguments = "[SPEC...]",
    .summary = "build and audit a stack into the store",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_ONLY | OPTIONS_SANDBOX | OPTIONS_BUILD |
                     OPTIONS_CACHE | OPTIONS_EXECUTOR | OPTIONS_FAILURE | OPTIONS_JSON,
    .works = true,
    .run = run,
};
