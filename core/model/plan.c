#include "model/plan.h"

const char *job_prefix_on_host(struct arena *arena, const struct job *job)
{
    return text_format(arena, "%s%s", job->tree, job->node->layout.prefix);
}

mount_list job_installed_mounts(struct arena *arena, const struct job *job)
{
    mount_list mounts = {0};
    FOR_EACH (mount, job->shipped)
        PUSH(arena, mounts, *mount);
    PUSH(arena, mounts, {job_prefix_on_host(arena, job), job->node->layout.prefix, false});
    return mounts;
}
