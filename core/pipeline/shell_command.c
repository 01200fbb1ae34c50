#include "pipeline/shell_command.h"

#include "fetch/url.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// The failed command may have had a variable for itself alone, as in `NAME=VALUE hpcbuild ...`.
static void add_variable(struct buffer *command, const char *name, const char *value)
{
    const char *given = getenv(name);
    if (given && *given)
        buffer_add(command, "%s=%s ", name, text_shell_word(command->arena, value ? value : given));
}

const char *shell_command(const struct stack_plan *planned, const struct request_options *request,
                          const char *lock, const struct node *node)
{
    struct project project = *planned->project;
    struct arena *arena = project.arena;
    strings words = {0};
    if (lock)
        project.options.lock = lock;
    STRINGS_ADD(arena, &words, program_invocation_name, "shell", node->id);
    bool name_is_enough = !project.options.variant && request->specs.count == 1 &&
                          text_equal(request->specs.items[0], node->id);
    if (!name_is_enough)
        strings_add_all(arena, &words, request->specs);
    strings options = stack_request_arguments(&project, request);
    FOR_EACH (option, options)
        PUSH(arena, words, url_shown(arena, *option));
    if (project.runtime->options->offline)
        PUSH(arena, words, "--offline");
    if (planned->options.scratch && !planned->plan.trees.move_to_home)
        STRINGS_ADD(arena, &words, "--scratch", planned->options.scratch);
    if (planned->options.ccache)
        PUSH(arena, words, "--ccache");
    struct buffer command = {.arena = arena};
    if (geteuid() == 0 && getenv("SUDO_USER"))
        buffer_add(&command, "sudo ");
    add_variable(&command, "HPCBUILD_HOME", project.runtime->home);
    add_variable(&command, "HPCBUILD_SOURCE", NULL);
    buffer_add(&command, "%s", strings_shell_line(arena, words));
    return buffer_text(&command);
}
