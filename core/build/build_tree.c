#include "build/build_tree.h"

#include "fetch/source.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>
#include <unistd.h>

const char *build_tree_path(struct arena *arena, const struct plan *plan, const struct build *build)
{
    // The entry's path includes the home, so runs with different homes can share a scratch folder.
    return text_format(arena, "%s/%s-%.16s", plan->scratch, build->node->id,
                       hash_text(arena, build->entry));
}

// --scratch /tmp puts our trees below /tmp/hpcbuild-UID. Another user who made that folder first
// could change our builds.
static bool check_scratch_owner(struct arena *arena, const char *scratch, struct error *error)
{
    const char *own_name = text_format(arena, "hpcbuild-%u", (unsigned)geteuid());
    while (*path_name(scratch) && !text_equal(path_name(scratch), own_name) && strchr(scratch, '/'))
        scratch = path_parent(arena, scratch);
    struct stat parent, status;
    bool in_public_folder = text_equal(path_name(scratch), own_name) &&
                            stat(path_parent(arena, scratch), &parent) == 0 &&
                            (parent.st_mode & S_IWOTH);
    return !in_public_folder || (lstat(scratch, &status) == 0 && status.st_uid == geteuid()) ||
           error_set(error, ERROR_FAILED,
                     "%s belongs to another user; give --scratch another folder", scratch);
}

bool build_tree_prepare_scratch(struct arena *arena, const char *scratch, struct error *error)
{
    return folder_create(scratch, error) && check_scratch_owner(arena, scratch, error);
}

bool build_tree_lock(const struct plan *plan, const struct build *build,
                     const struct progress *progress, int *lock, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    if (!build_tree_prepare_scratch(arena, plan->scratch, error))
        return false;
    if (folder_lacks_locks(plan->scratch))
        return true;
    *lock = store_lock(build_tree_path(arena, plan, build), progress, build->node->id, error);
    return *lock >= 0;
}

static bool create_plain_folder(const char *path, struct error *error)
{
    return (mkdir(path, 0755) == 0 || error_errno(error, "cannot create the folder %s", path)) &&
           folder_reset_access(path, error);
}

static bool copy_patches(struct arena *arena, const struct build *build, const char *folder,
                         struct error *error)
{
    if (build->patches.count && !create_plain_folder(folder, error))
        return false;
    for (size_t i = 0; i < build->patches.count; i++) {
        const char *copy = text_format(arena, "%s/%zu", folder, i + 1);
        if (!planned_patch_copy(build->patches.items[i], copy, error))
            return false;
        if (chmod(copy, 0644) != 0)
            return error_errno(error, "cannot set the mode of %s", copy);
    }
    return true;
}

bool build_tree_create(struct arena *arena, const struct plan *plan, const struct build *build,
                       struct error *error)
{
    const char *top = build_tree_path(arena, plan, build);
    return tree_remove(top, error) && create_plain_folder(top, error) &&
           create_plain_folder(path_join(arena, top, "stage"), error) &&
           source_unpack(&build->source, path_join(arena, top, "source"), error) &&
           copy_patches(arena, build, path_join(arena, top, "patches"), error) &&
           (!build->gcc_specs ||
            file_write_scratch(path_join(arena, top, GCC_SPECS_NAME), build->gcc_specs, error)) &&
           (!plan->isolated || sandbox_lend(plan->root, top, error));
}

struct sandbox build_tree_sandbox(struct arena *arena, const struct plan *plan,
                                  const struct build *build)
{
    struct sandbox sandbox = {
        .root = plan->root,
        .isolated = plan->isolated,
        .mounts = build->mounts,
        .folder = "/build/source",
    };
    UNSHARE(arena, sandbox.mounts);
    PUSH(arena, sandbox.mounts, {build_tree_path(arena, plan, build), "/build", true});
    strings_add_all(arena, &sandbox.environment, build->environment);
    return sandbox;
}
