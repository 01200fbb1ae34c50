#include "build/build_tree.h"

#include "fetch/source.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>
#include <unistd.h>

// Describes the node and all that it needs. `seen` is by node index.
static void describe_node(struct buffer *text, const struct node *node, bool *seen)
{
    if (seen[node->index])
        return;
    seen[node->index] = true;
    hash_field(text, node->id, node_text(text->arena, node));
    hash_field(text, "prefix", node->layout.prefix);
    FOR_EACH (edge, node->edges)
        describe_node(text, node_as_compiled(edge->node), seen);
}

const char *build_tree_path(struct arena *arena, const struct plan *plan, const struct build *build)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct buffer text = {.arena = scratch};
    // With the home in the name, runs with different homes can share a scratch folder.
    hash_field(&text, "home", plan->trees.in_home);
    hash_field(&text, "project", path_absolute(scratch, "."));
    hash_field(&text, "variant", plan->graph->request->variant);
    hash_field(&text, "root", plan->root->name);
    describe_node(&text, build->node, NEW_ARRAY(scratch, bool, plan->graph->nodes.count));
    return text_format(arena, "%s/%s-%.*s", plan->scratch, build->node->recipe->name,
                       TREE_HASH_DIGITS, hash_text(scratch, buffer_text(&text)));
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

// Where the scratch folder has no file locks, the lock is in the home. That cannot keep out a
// container whose home has the same path, but it does keep out all other runs.
static const char *locked_path(struct arena *arena, const struct plan *plan, const char *tree)
{
    if (folder_lacks_locks(path_parent(arena, tree)))
        return path_join(arena, plan->trees.in_home, path_name(tree));
    return tree;
}

bool build_tree_lock(const struct plan *plan, const char *tree, const struct progress *progress,
                     const char *subject, int *lock, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    if (!build_tree_prepare_scratch(arena, path_parent(arena, tree), error))
        return false;
    *lock = store_lock(locked_path(arena, plan, tree), progress, subject, error);
    return *lock >= 0;
}

bool build_tree_is_in_use(const struct plan *plan, const char *tree)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return store_is_locked(locked_path(arena, plan, tree));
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
                       const char *top, struct error *error)
{
    return tree_remove(top, error) && create_plain_folder(top, error) &&
           create_plain_folder(path_join(arena, top, "stage"), error) &&
           source_unpack(&build->source, path_join(arena, top, "source"), error) &&
           source_unpack_seconds(&build->source, path_join(arena, top, "sources"), error) &&
           copy_patches(arena, build, path_join(arena, top, "patches"), error) &&
           (!build->gcc_specs ||
            file_write_scratch(path_join(arena, top, GCC_SPECS_NAME), build->gcc_specs, error)) &&
           (!plan->isolated || sandbox_lend(plan->root, top, error));
}

bool build_tree_empty_destdir(struct arena *arena, const struct plan *plan, const char *tree,
                              struct error *error)
{
    const char *destdir = path_join(arena, tree, "stage");
    return tree_remove(destdir, error) && create_plain_folder(destdir, error) &&
           (!plan->isolated || sandbox_lend(plan->root, destdir, error));
}

struct sandbox build_tree_sandbox(struct arena *arena, const struct plan *plan,
                                  const struct build *build, const char *tree)
{
    struct sandbox sandbox = {
        .root = plan->root,
        .isolated = plan->isolated,
        .mounts = build->mounts,
        .folder = "/build/source",
    };
    UNSHARE(arena, sandbox.mounts);
    PUSH(arena, sandbox.mounts, {tree, "/build", true});
    strings_add_all(arena, &sandbox.environment, build->environment);
    return sandbox;
}
