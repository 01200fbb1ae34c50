#include "shell/shell.h"

#include "build/build_tree.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// A patch cannot be applied twice, so the script starts after those that the tree has.
static bool write_steps(const struct open_tree *tree, struct error *error)
{
    struct arena *arena = tree->context.arena;
    step_list steps = tree->build->steps;
    size_t first = source_step_count(tree->build);
    if (tree->record.done.count < first)
        first = tree->record.done.count;
    struct buffer script = {.arena = arena};
    buffer_add(&script, "set -e\ncd /build/source\n");
    for (size_t i = first; i < steps.count; i++)
        buffer_add(&script, "\n# %s\n(\n%s\n)\n", steps.items[i].phase, steps.items[i].script);
    const char *path = path_join(arena, tree->record.tree, "steps.sh");
    return file_write_scratch(path, buffer_text(&script), error);
}

// The folder of $DESTDIR$PREFIX on this host. NULL if it is missing, or if a link leads elsewhere.
static const char *installed_files(const struct open_tree *tree)
{
    struct arena *arena = tree->context.arena;
    char top[PATH_MAX], real[PATH_MAX];
    if (!realpath(tree->record.tree, top))
        return NULL;
    const char *folder = text_format(arena, "%s/stage%s", top, tree->build->node->layout.prefix);
    return realpath(folder, real) && text_equal(real, folder) && path_is_folder(folder) ? folder
                                                                                        : NULL;
}

// The package is shown as its audit sees it: at its prefix, and first in PATH.
static void show_result(struct arena *arena, const char *files, const char *prefix,
                        struct sandbox *sandbox)
{
    PUSH(arena, sandbox->mounts, {files, prefix, false});
    FOR_EACH (variable, sandbox->environment)
        if (text_starts(*variable, "PATH=") && !text_equal(prefix, SYSTEM_PREFIX))
            *variable = text_format(arena, "PATH=%s/bin:%s", prefix, *variable + strlen("PATH="));
}

bool shell_run(const struct open_tree *tree, strings command, int *status, struct error *error)
{
    struct arena *arena = tree->context.arena;
    if (!write_steps(tree, error))
        return false;
    struct build shown = *tree->build;
    if (tree->record.done.count >= shown.steps.count)
        shown.mounts = shown.shipped;
    struct sandbox sandbox = build_tree_sandbox(arena, tree->plan, &shown, tree->record.tree);
    const char *files = installed_files(tree), *terminal = getenv("TERM");
    if (files)
        show_result(arena, files, shown.node->layout.prefix, &sandbox);
    sandbox.interactive = true;
    STRINGS_ADD(arena, &sandbox.environment, text_format(arena, "PS1=[%s] \\w$ ", shown.node->id),
                text_format(arena, "TERM=%s", terminal ? terminal : "dumb"));
    strings arguments = {0};
    STRINGS_ADD(arena, &arguments, "bash", "--norc");
    // Through bash, a missing program is the command's own failure and not the sandbox's.
    if (command.count)
        STRINGS_ADD(arena, &arguments, "-c", "\"$@\"", "bash");
    else
        progress_report(tree->context.progress, PROGRESS_REMARK, shown.node->id,
                        "the steps are in /build/steps.sh. After an edit, leave the shell and add "
                        "--retry or --save-patch NAME to its command");
    strings_add_all(arena, &arguments, command);
    struct process_result result = {0};
    bool ran = sandbox_run(arena, &sandbox, arguments, &result, error);
    *status = result.status;
    return ran;
}
