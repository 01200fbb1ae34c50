#include "pipeline/project.h"

#include "cache/cache.h"
#include "fetch/downloads.h"
#include "lock/known_locks.h"
#include "model/base.h"
#include "pipeline/project_folder.h"
#include "pipeline/recipe_folders.h"
#include "root/pinned.h"
#include "util/path.h"

#include <limits.h>
#include <stdlib.h>

// The folder with lua/ and the bundled recipes is beside the program, or beside its bin folder.
static const char *find_data_folder(struct arena *arena)
{
    char program[PATH_MAX] = "";
    const char *folder = realpath("/proc/self/exe", program) ? path_parent(arena, program) : ".";
    const char *beside = path_join(arena, folder, "share/hpcbuild");
    return path_is_folder(beside) ? beside
                                  : path_join(arena, path_parent(arena, folder), "share/hpcbuild");
}

static bool choose_architecture(struct project *project, struct error *error)
{
    const char *arch = project->options.arch;
    strings known = text_split(project->arena, "x86_64 aarch64 ppc64le riscv64 s390x", " ");
    if (!arch)
        return true;
    project->target.arch = arch;
    return project_is_native(project) || strings_have(known, arch) ||
           error_set(error, ERROR_INPUT, "the architecture '%s' is none of %s", arch,
                     strings_join(project->arena, known, ", "));
}

// A stack's first run takes the base's copy of the build root, in place of bootstrapping another.
static void adopt_root_of_base(const struct project *project)
{
    const char *name = project->root->name;
    if (!project->base || project->options.locked || lock_root(project->lock, name).tarball)
        return;
    struct locked_root of_base = lock_root(project->base->lock, name);
    if (of_base.tarball)
        lock_record_root(project->lock, name, of_base);
}

static bool open_pinned_root(struct project *project, struct error *error)
{
    struct runtime *runtime = project->runtime;
    struct build_root *root = project->root;
    struct pinning pinning = {
        .fetcher = &runtime->fetcher,
        .lock = project->lock,
        .target = &project->target,
        .make = runtime->working && project_is_native(project),
        .carry = project->options.download_root,
        .renew = project->options.renew_root,
        .locked = project->options.locked,
    };
    if (text_equal(project->options.isolation, "none"))
        return error_set(error, ERROR_INPUT,
                         "the build root %s needs isolation; with --isolation none, run in a "
                         "container of that distribution, and leave --sandbox out",
                         root->name);
    adopt_root_of_base(project);
    project->root_packages = root_pin(&pinning, root, error);
    // While the root is not on this host, every search for a file in it must find nothing.
    project->target.root = root->folder ? root->folder : "/dev/null";
    const char *tarball = lock_root(project->lock, root->name).tarball;
    if (project->root_packages && pinning.make && tarball)
        cache_push_missing(runtime->cache, downloads_path(&runtime->fetcher, tarball));
    return project->root_packages;
}

// The build root decides which system the packages are for.
static bool choose_build_root(struct project *project, struct error *error)
{
    const char *name = project->options.sandbox;
    project->target = project->runtime->host;
    project->root = catalog_build_root(project->catalog, name ? name : "host", error);
    if (!project->root || !choose_architecture(project, error))
        return false;
    if (project->root->dist) {
        project->target.dist = project->root->dist;
        project->target.family = dist_family(project->root->dist);
    }
    lock_select(project->lock, &project->target);
    if (project->root->kind != ROOT_HOST && !open_pinned_root(project, error))
        return false;
    project->variant.target = project->target;
    return true;
}

static bool read_lock_and_variant(struct runtime *runtime, const struct project_options *options,
                                  struct project *project, struct error *error)
{
    struct arena *arena = runtime->arena;
    const char *variant = options->variant, *lock = options->lock;
    *project = (struct project){.arena = arena, .runtime = runtime, .options = *options};
    project->variant.variant = variant ? variant : "generic";
    if (!lock && variant && name_is_valid(variant))
        lock = text_format(arena, LOCKS_FOLDER "/%s.lock", variant);
    if (!project_folder_check(arena, error))
        return false;
    if (lock && runtime->working)
        known_locks_add(runtime->home, lock);
    project->lock = lock_read(arena, lock, project->variant.variant, error);
    project->catalog = project->lock ? catalog_open(arena, find_data_folder(arena), error) : NULL;
    struct recipe_search search = {runtime, project->catalog, project->lock, options->locked};
    return project->catalog && recipe_folders_add(&search, options->recipes, error) &&
           (!variant || catalog_variant(project->catalog, variant, &project->variant, error));
}

bool project_blame_base(const struct project *project, struct error *error)
{
    const struct request *variant = &project->variant;
    return error_set(error, error->kind, "%s\nthis is about %s, the base of %s (%s)", error->text,
                     variant->builds_on, variant->variant,
                     origin_text(project->arena, variant->builds_on_origin));
}

static bool open_base(struct project *project, struct error *error)
{
    struct request *variant = &project->variant;
    struct fetcher *fetcher = &project->runtime->fetcher;
    if (!catalog_has_variant(project->catalog, variant->builds_on))
        return origin_error(error, variant->builds_on_origin, "there is no variant '%s'%s",
                            variant->builds_on,
                            text_did_you_mean(project->arena, variant->builds_on,
                                              catalog_variant_names(project->catalog)));
    struct project_options options = project->options;
    options.variant = variant->builds_on;
    options.lock = options.base_lock;
    // An update of this variant moves neither the base's build root nor its recipe repositories.
    options.renew_root = false;
    bool refresh = fetcher->refresh;
    fetcher->refresh = false;
    project->base = NEW(project->arena, struct project);
    bool read = read_lock_and_variant(project->runtime, &options, project->base, error);
    fetcher->refresh = refresh;
    if (!read)
        return project_blame_base(project, error);
    return base_inherit(project->arena, variant, &project->base->variant, error) &&
           (choose_build_root(project->base, error) || project_blame_base(project, error));
}

bool project_open(struct runtime *runtime, const struct project_options *options,
                  struct project *project, struct error *error)
{
    return read_lock_and_variant(runtime, options, project, error) &&
           (!project->variant.builds_on || open_base(project, error)) &&
           choose_build_root(project, error);
}

void project_close(struct project *project)
{
    if (project->base)
        project_close(project->base);
    catalog_close(project->catalog);
    if (project->lock)
        lock_close(project->lock);
}

bool project_is_native(const struct project *project)
{
    return text_equal(project->target.arch, project->runtime->host.arch);
}

bool project_write_lock(const struct project *project, struct error *error)
{
    strings moves = lock_version_moves(project->lock);
    if (moves.count && lock_path(project->lock))
        progress_report(project->runtime->progress, PROGRESS_NOTE, lock_path(project->lock),
                        "%s; later runs keep that, until `hpcbuild update` or you move it",
                        strings_join(project->arena, moves, ", "));
    return lock_write(project->lock, error);
}
