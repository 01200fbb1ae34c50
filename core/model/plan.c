#include "model/plan.h"

#include "util/file.h"
#include "util/hash.h"

bool planned_patch_copy(const struct planned_patch *patch, const char *to, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *copied = file_copy(patch->path, to, error) ? hash_file(arena, to, error) : NULL;
    if (!copied)
        return false;
    return text_equal(copied, patch->digest) ||
           error_set(error, ERROR_FAILED, "%s changed during this run; run the command again",
                     patch->path);
}

const char *build_prefix_on_host(struct arena *arena, const struct build *build)
{
    return TEXT_CONCAT(arena, build->tree, build->node->layout.prefix);
}

mount_list build_installed_mounts(struct arena *arena, const struct build *build)
{
    mount_list mounts = {0};
    FOR_EACH (mount, build->shipped)
        PUSH(arena, mounts, *mount);
    PUSH(arena, mounts, {build_prefix_on_host(arena, build), build->node->layout.prefix, false});
    return mounts;
}
