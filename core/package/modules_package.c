#include "package/modules_package.h"

#include "package/modulefile.h"

static void add_compiler(struct arena *arena, const struct request *request,
                         const struct compiler *compiler, struct source_package *source)
{
    const char *variant = request->variant;
    struct module module = module_of_compiler(arena, &request->modules, variant, compiler);
    PUSH(arena, source->provides, module_folder_capability(arena, variant, module.reveals));
    PUSH(arena, source->compiler_modules,
         {.path = module_path(arena, &module),
          .text = modulefile_of_compiler(arena, &module, compiler, variant)});
}

struct source_package *modules_package_describe(struct arena *arena, const struct request *request)
{
    const struct module_scheme *scheme = &request->modules;
    struct source_package *source = NEW(arena, struct source_package);
    *source = (struct source_package){
        .kind = PACKAGE_MODULES,
        .name = module_package_name(arena, request->variant),
        .version = "1",
        .summary =
            text_format(arena, "Lets users find the modules of the %s stack", request->variant),
        .dist = request->target.dist,
        .arch = request->target.arch,
        .module_root = scheme->root,
    };
    PUSH(arena, source->provides, module_folder_capability(arena, request->variant, scheme->root));
    if (scheme->hierarchy) {
        add_compiler(arena, request, &request->root_compiler, source);
        FOR_EACH (compiler, request->compilers)
            add_compiler(arena, request, compiler, source);
    }
    strings_sort(&source->provides);
    return source;
}

void modules_package_add_files(struct package *package)
{
    module_path_scripts_add(package, package->source->module_root);
    FOR_EACH (file, package->source->compiler_modules)
        package_add_text(package, package_main(package), file->path, file->text);
}
