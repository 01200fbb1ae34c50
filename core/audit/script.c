#include "audit/script.h"

#include "model/placeholder.h"
#include "plan/environment.h"
#include "sandbox/sandbox.h"

#define TIME_LIMIT "300"
enum { STATUS_TIMED_OUT = 124, LINES_SHOWN = 12 };

static node_list with_own(struct arena *arena, const struct node *node, node_list others)
{
    node_list nodes = {0};
    PUSH(arena, nodes, (struct node *)node);
    FOR_EACH (other, others)
        PUSH(arena, nodes, *other);
    return nodes;
}

static bool run_installed(const struct installation *installation, strings command,
                          bool output_tail, struct process_result *result, struct error *error)
{
    struct arena *arena = installation->arena;
    const struct node *node = installation->node;
    struct sandbox sandbox = {.root = installation->plan->root,
                              .isolated = installation->plan->isolated,
                              .output_tail = output_tail,
                              .merged_usr = installation->merged_usr,
                              .mounts = build_installed_mounts(arena, installation->build)};
    node_list libraries = with_own(arena, node, node_process(arena, node));
    node_list programs = with_own(arena, node, node_closure(arena, node));
    return environment_make(arena, installation->plan->graph->request, node, libraries, programs,
                            &sandbox.environment, error) &&
           sandbox_run(arena, &sandbox, command, result, error);
}

bool command_run_installed(const struct installation *installation, strings command,
                           struct process_result *result, struct error *error)
{
    return run_installed(installation, command, false, result, error);
}

bool script_run_installed(const struct installation *installation, const char *script,
                          struct origin origin, struct process_result *result, struct error *error)
{
    struct arena *arena = installation->arena;
    script = placeholders_expand(arena, installation->node, script, origin, error);
    if (!script)
        return false;
    strings command = {0};
    STRINGS_ADD(arena, &command, "timeout", "--kill-after=5", TIME_LIMIT, "sh", "-ec",
                text_format(arena, "exec 2>&1\n%s", script));
    return run_installed(installation, command, true, result, error);
}

const char *script_outcome(struct arena *arena, const struct process_result *result)
{
    struct buffer text = {.arena = arena};
    if (result->status == STATUS_TIMED_OUT)
        buffer_add(&text, "did not end within " TIME_LIMIT " s");
    else
        buffer_add(&text, "exits with %d", result->status);
    strings lines = text_split(arena, result->output, "\n");
    for (size_t i = lines.count > LINES_SHOWN ? lines.count - LINES_SHOWN : 0; i < lines.count; i++)
        buffer_add(&text, "\n    | %s", lines.items[i]);
    return buffer_text(&text);
}
