#include "compiler/outside_libraries.h"

#include "elf/loader.h"
#include "external/installed_copy.h"
#include "util/path.h"

static strings programs_of(struct arena *arena, const struct compiler *compiler, bool will_compile)
{
    const char *names[] = {compiler->cc, compiler->cxx, compiler->fc};
    strings programs = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i])
            PUSH(arena, programs, text_format(arena, "%s/bin/%s", compiler->found_in, names[i]));
    if (!will_compile)
        return programs;
    strings passes = matching_paths(arena, compiler->found_in, "libexec/gcc/*/*/*");
    strings_add_all(arena, &programs, passes);
    if (compiler->binutils)
        strings_add_all(arena, &programs, matching_paths(arena, compiler->binutils, "bin/*"));
    return programs;
}

static bool is_mounted(const struct compiler *compiler, const char *path)
{
    FOR_EACH (mount, compiler->mounts)
        if (path_below(path, mount->target))
            return true;
    return false;
}

// Each library is mounted by itself. Its folder may hold much that no build should find.
static void mount_library(struct arena *arena, const struct loaded *library,
                          struct compiler *compiler)
{
    const char *path = path_absolute(arena, library->path), *real = library->file->path;
    bool root_has_it =
        is_in_build_root(path) || path_below(path, "/lib") || path_below(path, "/lib64");
    if (!root_has_it && !is_mounted(compiler, path))
        PUSH(arena, compiler->mounts, {text_copy(arena, real), path, false});
}

void compiler_mount_outside_libraries(struct arena *arena, bool will_compile,
                                      struct compiler *compiler)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    mount_list whole_host = {0};
    PUSH(scratch, whole_host, {"/", "/", false});
    struct loader *loader = loader_new(scratch, "/", whole_host);
    loader->system_folders.count = 0; // the build root supplies what no RPATH or RUNPATH finds
    strings programs = programs_of(scratch, compiler, will_compile);
    FOR_EACH (program, programs) {
        struct closure closure = {0};
        loader_load(scratch, loader, &closure, *program);
        FOR_EACH (file, closure.files)
            if ((*file)->parent)
                mount_library(arena, *file, compiler);
    }
}
