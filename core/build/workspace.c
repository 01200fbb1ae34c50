#include "build/workspace.h"

#include "source/source.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

const char *workspace_path(struct arena *arena, const struct plan *plan, const struct job *job)
{
    return text_format(arena, "%s/%s-%.16s", plan->scratch, job->node->id, job->key);
}

bool workspace_create(struct arena *arena, const struct plan *plan, const struct job *job,
                      struct error *error)
{
    const char *top = workspace_path(arena, plan, job);
    if (!tree_remove(top, error) || !folder_create(path_join(arena, top, "stage"), error) ||
        !source_unpack(&job->source, path_join(arena, top, "source"), error))
        return false;
    for (size_t i = 0; i < job->patches.count; i++)
        if (!file_copy(job->patches.items[i]->path,
                       text_format(arena, "%s/patches/%zu", top, i + 1), error))
            return false;
    return !plan->isolated || sandbox_lend(plan->root, top, error);
}

struct sandbox workspace_sandbox(struct arena *arena, const struct plan *plan,
                                 const struct job *job)
{
    struct sandbox sandbox = {
        .root = plan->root,
        .isolated = plan->isolated,
        .mounts = job->mounts,
        .folder = "/build/source",
    };
    UNSHARE(arena, sandbox.mounts);
    PUSH(arena, sandbox.mounts, {workspace_path(arena, plan, job), "/build", true});
    strings_add_all(arena, &sandbox.environment, job->environment);
    return sandbox;
}
