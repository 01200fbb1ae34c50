#include "compiler/locate.h"

#include "compiler/outside_libraries.h"
#include "elf/elf_file.h"
#include "external/installed_copy.h"
#include "util/path.h"
#include "util/tree.h"

// Where the families keep their run-time libraries, below the prefix.
static const char *const folder_patterns[] = {
    "lib64", "lib", "lib/*-linux*", "lib/gcc/*/*", "compiler/lib/intel64*",
};

// A folder counts if it has a run-time library that no earlier folder has. Linker scripts and
// 32-bit libraries do not count.
static bool adds_library(struct arena *arena, const char *folder, const char *arch, strings *seen)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    size_t before = seen->count;
    strings names = folder_names(scratch, folder);
    FOR_EACH (name, names) {
        if (!is_runtime_soname(*name) || strings_have(*seen, *name))
            continue;
        if (elf_header_is_for(path_join(scratch, folder, *name), arch))
            PUSH(arena, *seen, text_copy(arena, *name));
    }
    return seen->count > before;
}

static void find_runtime(struct arena *arena, const char *arch, struct compiler *compiler)
{
    strings seen = {0};
    for (size_t i = 0; i < COUNT_OF(folder_patterns); i++) {
        strings folders = matching_paths(arena, compiler->found_in, folder_patterns[i]);
        FOR_EACH (folder, folders) {
            const char *below = path_below(*folder, compiler->found_in);
            if (adds_library(arena, *folder, arch, &seen))
                PUSH(arena, compiler->runtime_folders, path_join(arena, compiler->prefix, below));
        }
    }
}

static const char *find_prefix(struct arena *arena, const struct target *target, const char *prefix)
{
    const char *in_root = target->root ? path_join(arena, target->root, prefix + 1) : NULL;
    if (in_root && path_is_folder(in_root))
        return in_root;
    // A pinned root hides the host's /usr.
    bool hidden = target->root && is_in_build_root(prefix);
    return !hidden && path_is_folder(prefix) ? real_path(arena, prefix) : NULL;
}

// Returns where this host has the prefix. If it has none, sets `probe_failure` and returns NULL.
static const char *mount_prefix(struct arena *arena, const struct target *target,
                                const char *prefix, struct compiler *compiler)
{
    const char *found = find_prefix(arena, target, prefix);
    if (!found) {
        compiler->probe_failure = text_format(arena, "this host has no %s", prefix);
        return NULL;
    }
    if (!is_in_build_root(prefix))
        PUSH(arena, compiler->mounts, {found, prefix, false});
    // The prefix may be a link, such as `latest`, and the compiler may know only its real path.
    bool in_root = target->root && path_below(found, target->root);
    if (!in_root && !text_equal(found, prefix) && !is_in_build_root(found))
        PUSH(arena, compiler->mounts, {found, found, false});
    return found;
}

void compiler_locate(struct arena *arena, const struct target *target, bool will_compile,
                     struct compiler *compiler)
{
    if (compiler->prefix)
        compiler->found_in = mount_prefix(arena, target, compiler->prefix, compiler);
    if (!compiler->found_in)
        return;
    if (compiler->binutils)
        mount_prefix(arena, target, compiler->binutils, compiler);
    find_runtime(arena, target->arch, compiler);
    // The programs of a pinned build root have nothing to do with this host's libraries.
    if (!target->root || !path_below(compiler->found_in, target->root))
        compiler_mount_outside_libraries(arena, will_compile, compiler);
}
