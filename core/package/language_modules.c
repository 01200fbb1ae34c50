#include "package/language_modules.h"

#include "elf/view.h"
#include "model/language_module.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

struct module_scan {
    struct package *package;
    struct view view; // the build root and the installed stack
    bool has_language[LANGUAGE_PERL + 1];
    const char *perl_version; // NULL until it is needed
};

static const struct view_file *find_interpreter(struct module_scan *scan, const char *prefix,
                                                const struct language_module *module)
{
    struct arena *arena = scan->package->arena;
    strings programs = language_module_interpreters(arena, module);
    FOR_EACH (program, programs) {
        const struct view_file *found = view_find(&scan->view, path_join(arena, prefix, *program));
        if (found)
            return found;
    }
    return NULL;
}

// The range on that dependency then stands for the interpreter's version.
static bool stack_has_interpreter(struct module_scan *scan, const struct language_module *module)
{
    FOR_EACH (prefix, scan->package->source->rules.stack_prefixes) {
        const struct view_file *found = find_interpreter(scan, *prefix, module);
        if (found && found->mount)
            return true;
    }
    return false;
}

// Every distribution also installs Perl under a name such as perl5.32.1. "" if the root has none.
static const char *perl_version(struct module_scan *scan)
{
    if (scan->perl_version)
        return scan->perl_version;
    struct arena *arena = scan->package->arena;
    strings programs = folder_names(arena, path_join(arena, scan->view.root, "usr/bin"));
    scan->perl_version = "";
    FOR_EACH (name, programs)
        if (path_matches("perl5.*.*", *name) && text_is_word(*name, "."))
            scan->perl_version = *name + strlen("perl");
    return scan->perl_version;
}

// The names are those that the interpreters of EL and SUSE provide.
static struct relation interpreter_relation(struct module_scan *scan,
                                            const struct language_module *module, const char *path)
{
    if (module->language == LANGUAGE_PYTHON && module->version)
        return (struct relation){
            .name = "python(abi)", .comparison = "=", .version = module->version};
    if (module->language == LANGUAGE_PYTHON)
        return (struct relation){.name = "/usr/bin/python3"};
    if (!text_ends(path, ".so") || !*perl_version(scan))
        return (struct relation){.name = "/usr/bin/perl"};
    return (struct relation){
        .name = text_format(scan->package->arena, "perl(:MODULE_COMPAT_%s)", perl_version(scan))};
}

static void add_search_path(struct module_scan *scan, const char *prefix,
                            const struct language_module *module)
{
    struct arena *arena = scan->package->arena;
    // An interpreter in the same prefix finds these modules by itself, and no other should.
    if (find_interpreter(scan, prefix, module))
        return;
    strings_add_once(arena, &scan->package->search_paths,
                     language_module_search_path(arena, module, prefix));
}

// A module may import the modules of the package's dependencies.
static bool add_paths_of_dependencies(struct module_scan *scan, const struct node *node,
                                      struct map *seen, struct error *error)
{
    struct arena *arena = scan->package->arena;
    FOR_EACH (edge, node->edges) {
        const char *prefix = edge->node->layout.prefix;
        if (!edge_at_run_time(edge) || edge->node->external || map_get(seen, edge->node->id))
            continue;
        map_put(arena, seen, edge->node->id, edge);
        tree_entries entries = {0};
        FOR_EACH (mount, scan->package->source->build->mounts)
            if (text_equal(mount->target, prefix) && !edge->node->layout.implicit &&
                !tree_list(arena, mount->source, &entries, error))
                return false;
        FOR_EACH (entry, entries) {
            struct language_module module = language_module_of(arena, entry->path);
            if (scan->has_language[module.language])
                add_search_path(scan, prefix, &module);
        }
        if (!add_paths_of_dependencies(scan, edge->node, seen, error))
            return false;
    }
    return true;
}

bool language_modules_add(struct package *package, const struct build_root *root,
                          struct error *error)
{
    struct arena *arena = package->arena;
    const struct build *build = package->source->build;
    const char *prefix = package->source->rules.layout.prefix;
    struct module_scan scan = {
        package, {arena, root->folder, build_installed_mounts(arena, build), {0}}, {0}, NULL};
    FOR_EACH (each, package->files) {
        const struct package_file *file = *each;
        const char *path = path_below(file->path, prefix);
        if (!path || file->type == FILE_FOLDER)
            continue;
        struct language_module module = language_module_of(arena, path);
        if (!module.language)
            continue;
        scan.has_language[module.language] = true;
        add_search_path(&scan, prefix, &module);
        if (stack_has_interpreter(&scan, &module))
            continue;
        struct relation relation = interpreter_relation(&scan, &module, path);
        bool in_root = find_interpreter(&scan, SYSTEM_PREFIX, &module);
        relation.supplier = in_root ? SUPPLIER_BUILD_ROOT : SUPPLIER_UNKNOWN;
        package_relate(package, file->subpackage, REQUIRES, relation);
    }
    // The modulefile prepends each folder in turn, so the package's own must come last.
    strings own = package->search_paths;
    package->search_paths = (strings){0};
    struct map seen = {0};
    if (own.count && !add_paths_of_dependencies(&scan, build->node, &seen, error))
        return false;
    strings_add_all(arena, &package->search_paths, own);
    return true;
}
