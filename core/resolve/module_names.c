#include "resolve/module_names.h"

#include "util/map.h"
#include "util/path.h"

#include <strings.h>

// The last `family` that applies counts.
static const char *declared_family(const struct node *node)
{
    const char *family = NULL;
    FOR_EACH (declared, node->recipe->system_files)
        if (declared->kind == SYSTEM_FILE_MODULE && declared->place &&
            node_matches(node, &declared->when))
            family = declared->place;
    return family;
}

// A module conflicts with the modules that have its package's name. Where the name holds more, as
// a slot's does, a family keeps two copies of the package apart.
static const char *family_of(struct arena *arena, const struct node *node, const char *name)
{
    const char *family = declared_family(node), *package = node->identity.package;
    if (!family && !text_equal(module_short_name(arena, name), package))
        family = text_format(arena, "hpcbuild_%s", package);
    return family ? text_replace(arena, family, "-", "_") : NULL;
}

static bool is_mpi(const struct module *module)
{
    return module->family && strcasecmp(module->family, "MPI") == 0;
}

static struct identity without_compiler(const struct node *node)
{
    struct identity identity = node->identity;
    identity.compiler = NULL;
    return identity;
}

static const char *name_of(struct arena *arena, const struct module_scheme *scheme,
                           const struct node *node)
{
    if (!scheme->name) {
        // In a hierarchy each compiler has the same names, so that Lmod can swap compilers.
        struct identity identity = scheme->hierarchy ? without_compiler(node) : node->identity;
        return identity_module_name(arena, &identity);
    }
    struct module_name_parts parts = {
        .name = node->identity.package,
        .version = node->version,
        .slot = node->identity.slot ? node->identity.slot : node->version,
        .compiler = module_compiler_name(node->compiler),
        .variant = node->identity.variant,
    };
    return text_format(arena, "%s%s", module_name_expand(arena, scheme->name, &parts),
                       flavour_suffix(arena, node->identity.flavour));
}

// The module of the MPI that the node links to, or NULL.
static const struct module *mpi_below(struct arena *arena, const struct node *node)
{
    node_list libraries = node_libraries(arena, node);
    FOR_EACH (library, libraries)
        if ((*library)->module.reveals)
            return &(*library)->module;
    return NULL;
}

static void place_in_hierarchy(struct arena *arena, const struct module_scheme *scheme,
                               struct node *node)
{
    struct module *module = &node->module;
    const char *variant = node->identity.variant;
    const struct module *mpi = is_mpi(module) ? NULL : mpi_below(arena, node);
    if (mpi) {
        module->folder = mpi->reveals;
        module->parent = module_short_name(arena, mpi->name);
    } else if (is_mpi(module) || node->recipe->compiler_bound || node->identity.compiler) {
        struct module compiler = module_of_compiler(arena, scheme, variant, node->compiler);
        module->folder = compiler.reveals;
        module->parent = compiler.name;
        module->needs = module_folder_capability(arena, variant, compiler.reveals);
        module->loads = NULL; // the compiler's module has loaded it
    }
    if (is_mpi(module)) {
        // The folder's name has no version, so the site's modules in it outlive an update.
        struct identity identity = without_compiler(node);
        const char *own_name = text_format(arena, "%s%s", identity_stem(arena, &identity),
                                           flavour_suffix(arena, identity.flavour));
        module->reveals = module_folder_of_mpi(arena, scheme, variant, node->compiler, own_name);
    }
}

static void assign(struct arena *arena, const struct module_scheme *scheme, struct node *node)
{
    const char *name = name_of(arena, scheme, node);
    node->module = (struct module){
        .name = name,
        .folder = scheme->root ? scheme->root : USUAL_MODULE_ROOT,
        .family = family_of(arena, node, name),
        .loads = node->compiler->module,
    };
    if (scheme->root)
        node->module.needs = module_folder_capability(arena, node->identity.variant, scheme->root);
    if (scheme->hierarchy)
        place_in_hierarchy(arena, scheme, node);
}

// The modulefiles so far. Both maps lead from a path to a text that names the module's owner.
struct places {
    struct arena *arena;
    const struct request *request;
    struct map files, folders;
};

static bool take_place(struct places *places, const struct module *module, const char *owner,
                       const char *way_out, struct error *error)
{
    struct arena *arena = places->arena;
    const char *path = module_path(arena, module), *clash = path;
    const char *other = map_get(&places->files, path);
    if (!other)
        other = map_get(&places->folders, path);
    for (const char *folder = path_parent(arena, path); !other && folder[1];
         folder = path_parent(arena, folder)) {
        other = map_get(&places->files, folder);
        clash = folder;
        map_put(arena, &places->folders, folder, owner);
    }
    map_put(arena, &places->files, path, owner);
    return !other || origin_error(error, places->request->modules.origin,
                                  "the modules of %s and %s would both need %s; %s", other, owner,
                                  clash, way_out);
}

static bool place_compiler(struct places *places, const struct request *request,
                           const struct compiler *compiler, struct error *error)
{
    struct arena *arena = places->arena;
    struct module module = module_of_compiler(arena, &request->modules, request->variant, compiler);
    const char *owner = compiler->name ? text_format(arena, "the compiler %s", compiler->name)
                                       : "the build root's gcc";
    return take_place(places, &module, owner, "give the compiler another name", error);
}

static bool place_compilers(struct places *places, const struct request *request,
                            struct error *error)
{
    if (!request->modules.hierarchy)
        return true;
    if (!place_compiler(places, request, &request->root_compiler, error))
        return false;
    FOR_EACH (compiler, request->compilers)
        if (!place_compiler(places, request, compiler, error))
            return false;
    return true;
}

static bool place_nodes(struct places *places, const struct graph *graph, struct error *error)
{
    struct arena *arena = places->arena;
    const char *way_out = "tell them apart with {version}, {compiler} or {variant} in the `name` "
                          "of `modules`";
    FOR_EACH (each, graph->nodes) {
        const struct node *node = *each;
        if (!node->module.name || node->in_base || node->identity.build_only)
            continue;
        const char *owner = graph->request == places->request
                                ? node->id
                                : text_format(arena, "%s's %s", node->identity.variant, node->id);
        if (!take_place(places, &node->module, owner, way_out, error))
            return false;
    }
    return true;
}

// Nodes install the base beside this stack, so its modules count too.
static bool check_places(const struct graph *graph, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const struct request *request = graph->request;
    const struct graph *base = request->base;
    struct places places = {.arena = arena, .request = request};
    if (base &&
        !(place_nodes(&places, base, error) && place_compilers(&places, base->request, error)))
        return false;
    return place_nodes(&places, graph, error) && place_compilers(&places, request, error);
}

bool module_names_assign(struct arena *arena, struct graph *graph, struct error *error)
{
    FOR_EACH (each, graph->nodes) {
        struct node *node = *each;
        if (!node->external && !node->in_base && !node->layout.implicit)
            assign(arena, &graph->request->modules, node);
    }
    return check_places(graph, error);
}
