#include "shell/shell.h"
#include "cli/command.h"
#include "cli/display.h"
#include "shell/retry.h"
#include "shell/save_patch.h"
#include "util/json.h"

#include <stdio.h>

// Only the node's dependencies are built. The user builds the node itself, in the shell.
static bool leave_out_node(void *context, struct run_input *input, struct error *error)
{
    (void)error;
    input->planned = plan_stage_without(input->planned, *(const struct node **)context);
    return true;
}

static bool retry(struct invocation *call, struct open_tree *tree, struct error *error)
{
    if (!retry_in_tree(tree, run_stage_jobs(&call->options.run), &call->failures, error))
        return false;
    display_close(&call->progress);
    if (call->options.json)
        return true;
    printf("%s now builds in its tree, and passes its audit. The result stays in that tree\n",
           tree->context.subject);
    if (!call->options.shell.patch.name)
        puts("To ship it, save any edits with --save-patch NAME, and build again");
    return true;
}

static bool save(struct invocation *call, const struct stack *stack, struct open_tree *tree,
                 json_t *report, struct error *error)
{
    struct saved_patch saved;
    if (!save_patch(stack, tree, &call->options.shell.patch, &saved, error))
        return false;
    if (saved.left_out)
        progress_report(&call->progress, PROGRESS_NOTE, "warning",
                        "the patch leaves out %s. To save a file that you wrote, name it with "
                        "--file in another --save-patch",
                        saved.left_out);
    json_set_text(report, "patch", saved.path);
    json_set_text(report, "declared_in", saved.declared_in);
    json_object_set_new(report, "files", json_strings(saved.files));
    if (call->options.json)
        return true;
    printf("%s changes %s\n", saved.path, strings_join(call->arena, saved.files, ", "));
    if (saved.backup)
        printf("Its old text is in %s. Other releases that use the patch may need that\n",
               saved.backup);
    if (saved.declared_in)
        printf("%s now applies it to %s %s\n", saved.declared_in, tree->context.subject,
               tree->build->node->version);
    return true;
}

// The command comes first, then the retry, then the saving. Each happens only if all before it
// succeeded.
static bool work_in_tree(struct invocation *call, const struct stack *stack, struct open_tree *tree,
                         struct error *error)
{
    const struct shell_options *options = &call->options.shell;
    bool only_shell = !options->retry && !options->patch.name;
    if ((options->command.count || only_shell) &&
        (!shell_run(tree, options->command, &call->exit_code, error) || call->exit_code))
        return false;
    json_auto_t *report = json_pack("{ss}", "tree", tree->record.tree);
    if ((options->retry && !retry(call, tree, error)) ||
        (options->patch.name && !save(call, stack, tree, report, error)))
        return false;
    if (call->options.json)
        invocation_print_json(call, json_incref(report));
    return true;
}

static bool check_options(const struct options *options, struct error *error)
{
    const struct shell_options *shell = &options->shell;
    if (options->json && (shell->command.count || !(shell->retry || shell->patch.name)))
        return error_set(error, ERROR_INPUT,
                         "--json goes with --retry or --save-patch, and not with a command");
    return patch_request_check(&shell->patch, error);
}

static bool run(struct invocation *call, struct error *error)
{
    struct graph graph;
    if (!check_options(&call->options, error))
        return false;
    const char *name = invocation_resolve_named(call, "shell", &graph, error);
    const struct node *node = name ? stack_node(call->arena, &graph, name, error) : NULL;
    if (!node)
        return false;
    if (node->external)
        return error_set(error, ERROR_INPUT, "%s is an external, so it has no build to enter",
                         node->id);
    if (node->in_base && call->options.shell.patch.name)
        return error_set(error, ERROR_INPUT, "%s belongs to the base; save it with --variant %s",
                         node->id, call->project.base->variant.variant);
    PUSH(call->arena, call->options.plan.only, node->id);
    if (call->options.print_missing)
        return invocation_print_missing(call, &graph, error);
    struct pipeline pipeline = invocation_pipeline(call);
    pipeline.before_run = leave_out_node;
    pipeline.context = &node;
    struct stack stack = invocation_stack(call);
    stack.graph = graph;
    if (!pipeline_make_one(&pipeline, &stack, NULL, error))
        return false;
    const struct plan *plan = node->in_base ? stack.planned->plan.base : &stack.planned->plan;
    __attribute__((cleanup(open_tree_close))) struct open_tree tree = {
        .context = {.arena = call->arena, .subject = node->id, .progress = &call->progress},
        .plan = plan,
        .build = plan->builds[node->index],
    };
    return open_tree_begin(&tree, call->options.shell.fresh, error) &&
           work_in_tree(call, &stack, &tree, error);
}

const struct command command_shell = {
    .name = "shell",
    .arguments = "NAME [SPEC...] [-- COMMAND...]",
    .summary = "open a package's build tree; retry the build, or save edits as a patch",
    .details = "After a failure, the tree is as the build left it, with what it installed at\n"
               "$PREFIX. Dependencies are built first. A COMMAND runs in place of the shell, and\n"
               "before --retry and --save-patch. Nothing from the tree is stored or published.",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_SANDBOX | OPTIONS_BUILD | OPTIONS_CACHE |
                     OPTIONS_SHELL | OPTIONS_JSON,
    .works = true,
    .run = run,
};
