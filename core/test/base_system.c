#include "test/base_system.h"

#include "fetch/extract.h"
#include "plan/needs.h"
#include "sandbox/sandbox.h"
#include "test/node_tree.h"
#include "util/path.h"
#include "util/tree.h"

static const struct system_packages *image_packages(const struct project *project,
                                                    const char *folder)
{
    struct arena *arena = project->arena;
    struct build_root root = {.folder = folder};
    struct sandbox sandbox = {.root = &root, .isolated = true};
    const char *databases = path_join(arena, folder, "var/lib");
    if (path_is_folder(databases))
        PUSH(arena, sandbox.mounts, {databases, "/var/lib", false});
    AUTO_ERROR struct error ignored = {0};
    struct process_result result;
    strings query = system_query(arena, &project->target);
    bool listed = sandbox_run(arena, &sandbox, query, &result, &ignored) && result.status == 0;
    return listed && *result.output ? system_packages_parse(arena, result.output) : NULL;
}

static bool check_image(const struct project *project, const char *image, const char *folder,
                        struct error *error)
{
    struct target found;
    if (!path_is_folder(path_join(project->arena, folder, "usr")) ||
        !system_target(project->arena, folder, &found, error))
        return error_set(error, ERROR_INPUT,
                         "--root %s has no usr/ and etc/os-release at its top; name a node's root "
                         "folder, or a tarball of it such as `docker export` writes",
                         image);
    return text_equal(found.dist, project->target.dist) ||
           error_set(error, ERROR_INPUT,
                     "--root %s is %s, and this repository is for %s; give the --sandbox that the "
                     "RPMs for %s were built in",
                     image, found.dist, project->target.dist, found.dist);
}

static bool open_image(const struct project *project, const char *image, const char *work,
                       struct base_system *base, struct error *error)
{
    struct arena *arena = project->arena;
    const char *folder = path_absolute(arena, image);
    if (!path_exists(folder))
        return error_set(error, ERROR_INPUT, "--root %s: there is no such folder or file", image);
    if (path_is_same(folder, "/"))
        return error_set(error, ERROR_INPUT,
                         "--root %s is this host; leave --root out to test over it", image);
    if (!path_is_folder(folder)) {
        folder = path_join(arena, work, "image");
        if (!extract_installed(image, folder, error))
            return error_set(error, ERROR_INPUT, "--root takes a folder or a tarball; %s",
                             error->text);
        if (!folders_open_to_all(arena, folder, error))
            return false;
    }
    if (!check_image(project, image, folder, error))
        return false;
    *base = (struct base_system){.shown = image,
                                 .folder = folder,
                                 .is_image = true,
                                 .packages = image_packages(project, folder)};
    PUSH(arena, base->etc, "*");
    return true;
}

bool base_system_open(const struct project *project, const char *image, const char *work,
                      struct base_system *base, struct error *error)
{
    if (image)
        return open_image(project, image, work, base, error);
    const struct build_root *root = project->root;
    *base = (struct base_system){
        .shown = text_format(project->arena, "the build root %s", root->name),
        .folder = root->folder,
        .etc = root->etc,
        .packages = project->target.root ? project->root_packages
                                         : runtime_host_packages(project->runtime, error),
    };
    return base->packages;
}

strings base_system_lacks(const struct project *project, const struct base_system *base,
                          strings system_names)
{
    struct arena *arena = project->arena;
    need_list needs = {0};
    FOR_EACH (name, system_names)
        needs_add(arena, &needs, project->root, *name);
    strings packages = needs_packages(arena, needs, &project->target), missing = {0};
    FOR_EACH (package, packages)
        if (base->packages && !system_has(base->packages, *package))
            PUSH(arena, missing, *package);
    return missing;
}

static bool image_has(struct arena *arena, const struct base_system *base, const char *path)
{
    struct stat status;
    return base->is_image && lstat(path_join(arena, base->folder, path + 1), &status) == 0;
}

// Shows the image's own copy of what is in `prefix`, or else the copy that the build saw.
static void add_copy(const struct project *project, const struct base_system *base,
                     const char *what, const char *prefix, mount_list of_build, mount_list *mounts)
{
    struct arena *arena = project->arena;
    if (image_has(arena, base, prefix)) {
        if (!path_below(prefix, "/usr") && !path_below(prefix, "/opt"))
            PUSH(arena, *mounts, {path_join(arena, base->folder, prefix + 1), prefix, false});
        return;
    }
    if (base->is_image)
        progress_report(project->runtime->progress, PROGRESS_NOTE, "warning",
                        "%s has no %s in %s, so the tests get the build's copy", base->shown, what,
                        prefix);
    FOR_EACH (mount, of_build)
        PUSH(arena, *mounts, *mount);
}

mount_list base_system_externals(const struct project *project, const struct base_system *base,
                                 node_list nodes)
{
    mount_list mounts = {0};
    strings compilers = {0};
    FOR_EACH (node, nodes) {
        const struct external *external = (*node)->external;
        const struct compiler *compiler = (*node)->compiler;
        if (external && external->prefix)
            add_copy(project, base, (*node)->id, external->prefix, external->mounts, &mounts);
        if (external || !compiler->prefix || strings_have(compilers, compiler->prefix))
            continue;
        PUSH(project->arena, compilers, compiler->prefix);
        add_copy(project, base, "compiler", compiler->prefix, compiler->mounts, &mounts);
    }
    return mounts;
}
