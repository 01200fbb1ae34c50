#include "model/modules.h"

#include "util/path.h"

#include <string.h>

// A site's own compiler modules often have the family "compiler". Ours load them, so with that
// family each would unload the other.
#define COMPILER_FAMILY "hpcbuild_compiler"

const char *module_name_expand(struct arena *arena, const char *pattern,
                               const struct module_name_parts *parts)
{
    const char *name = text_replace(arena, pattern, "{name}", parts->name);
    name = text_replace(arena, name, "{version}", parts->version);
    name = text_replace(arena, name, "{slot}", parts->slot);
    name = text_replace(arena, name, "{compiler}", parts->compiler);
    return text_replace(arena, name, "{variant}", parts->variant);
}

const char *module_path(struct arena *arena, const struct module *module)
{
    return path_join(arena, module->folder, module->name);
}

const char *module_short_name(struct arena *arena, const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? text_slice(arena, name, (size_t)(slash - name)) : name;
}

const char *module_package_name(struct arena *arena, const char *variant)
{
    return text_format(arena, "modules-%s", variant);
}

const char *module_folder_capability(struct arena *arena, const char *variant, const char *folder)
{
    return text_format(arena, "%s(%s)", module_package_name(arena, variant), folder);
}

const char *module_compiler_name(const struct compiler *compiler)
{
    return compiler->name ? compiler->name : "gcc";
}

// The lower levels lie beside the root. Below it, `module avail` would list them all at login.
static const char *lower_levels(struct arena *arena, const struct module_scheme *scheme,
                                const char *variant)
{
    return text_format(arena, "%s-deps/%s", scheme->root, variant);
}

struct module module_of_compiler(struct arena *arena, const struct module_scheme *scheme,
                                 const char *variant, const struct compiler *compiler)
{
    const char *name = module_compiler_name(compiler);
    // In Lmod, intel/campus cannot load intel/2024.2: the second would replace the first.
    bool name_is_taken =
        compiler->module && text_equal(module_short_name(arena, compiler->module), name);
    return (struct module){
        .name = name_is_taken ? text_format(arena, "%s-%s", name, variant)
                              : text_format(arena, "%s/%s", name, variant),
        .folder = scheme->root,
        .family = COMPILER_FAMILY,
        .reveals = text_format(arena, "%s/compiler/%s", lower_levels(arena, scheme, variant), name),
        .loads = compiler->module,
    };
}

const char *module_folder_of_mpi(struct arena *arena, const struct module_scheme *scheme,
                                 const char *variant, const struct compiler *compiler,
                                 const char *mpi)
{
    return text_format(arena, "%s/mpi/%s/%s", lower_levels(arena, scheme, variant),
                       module_compiler_name(compiler), mpi);
}
