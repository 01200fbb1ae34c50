#include "package/describe.h"

#include "package/compiler_relations.h"
#include "package/debug_info.h"
#include "package/edge_relations.h"
#include "package/file_relations.h"
#include "package/file_rules.h"
#include "package/language_modules.h"
#include "package/modulefile.h"
#include "package/modules_package.h"
#include "package/network_config.h"
#include "package/scriptlets.h"
#include "package/sibling_relations.h"
#include "package/split.h"
#include "package/system_files.h"
#include "store/store.h"
#include "util/hash.h"

#include <stdlib.h>

// rsync takes a file with the same size and time for unchanged. So each release gets a time of its
// own, from its hash, within the twelve days before the source's date.
static long long file_time(const struct package *package)
{
    const char *digest = hash_text(package->arena, package->full_version);
    long long offset = strtoll(text_slice(package->arena, digest, 5), NULL, 16);
    long long date = package->source->date;
    return date > offset ? date - offset : date + offset;
}

static bool add_files(struct package *package, const struct build_root *root, struct error *error)
{
    const struct source_package *source = package->source;
    switch (source->kind) {
    case PACKAGE_BUILD:
        if (!store_require_whole(source->build->entry, error) || !split_files(package, error) ||
            !system_files_add(package, error) || !file_rules_apply(package, error) ||
            !noarch_check(package, error) || !language_modules_add(package, root, error))
            return false;
        system_files_finish(package);
        modulefile_add(package);
        debug_info_split(package);
        break;
    case PACKAGE_NETWORK_CONFIG:
        return network_config_add(package, error);
    case PACKAGE_MODULES:
        modules_package_add_files(package);
        break;
    case PACKAGE_META:
        package_get(package, SUFFIX_DEVEL)->made = true;
        if (source->has_modules)
            module_path_scripts_add(package, USUAL_MODULE_ROOT);
        break;
    }
    return true;
}

bool package_describe(struct arena *arena, const struct plan *plan,
                      const struct source_package *source, struct package *package,
                      struct error *error)
{
    *package = (struct package){
        .arena = arena,
        .source = source,
        .release = source_package_release(arena, source, &plan->graph->request->target),
        .version = source->epoch ? text_format(arena, "%d:%s", source->epoch, source->version)
                                 : source->version,
    };
    package->full_version = text_format(arena, "%s-%s", package->version, package->release);
    package->file_time = file_time(package);
    package_get(package, NULL)->made = true;
    if (!add_files(package, plan->root, error))
        return false;
    split_finish(package);
    if (source->build && !file_relations_add(package, plan->root, error))
        return false;
    edge_relations_add(package);
    compiler_relations_add(package);
    sibling_relations_add(package);
    scriptlets_add(package);
    return true;
}
