#include "build/ccache.h"

#include "store/gc_guard.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool make_folder(struct arena *arena, const struct plan *plan,
                        const struct compiler *compiler, const char *folder, struct error *error)
{
    const char *bin = path_join(arena, folder, "bin");
    strings compilers = text_split(arena, "cc c++ gcc g++", " ");
    if (compiler->cc && !compiler->prefix)
        STRINGS_ADD(arena, &compilers, compiler->cc, compiler->cxx);
    if (!folder_create(bin, error))
        return false;
    FOR_EACH (name, compilers)
        if (symlink("/usr/bin/ccache", path_join(arena, bin, *name)) != 0 && errno != EEXIST)
            return error_errno(error, "cannot write to %s", bin);
    return !plan->isolated || sandbox_lend(plan->root, folder, error);
}

bool ccache_attach(struct arena *arena, const struct plan *plan, const struct build *build,
                   struct sandbox *sandbox, struct sandbox *compiling, struct error *error)
{
    // Each package has its own cache, so that no recipe can change what another one compiles to.
    // A declared compiler has its own too, with the links for its programs.
    const struct compiler *compiler = build->node->compiler;
    const char *name = build->node->recipe->name;
    const char *owner = compiler->name
                            ? text_format(arena, "%s %s %s %s", name, compiler->name, compiler->cc,
                                          compiler->cxx ? compiler->cxx : "")
                            : name;
    const char *folder =
        text_format(arena, "%s/ccache/%s-%.16s", plan->home, name, hash_text(arena, owner));
    if (!gc_keep(plan->home, folder) && !make_folder(arena, plan, compiler, folder, error))
        return false;
    PUSH(arena, sandbox->mounts, {folder, "/ccache", true});
    // CMake calls the compiler by its full path, so it needs a launcher. Compilers are told apart
    // by content, since those of two build roots may agree in size and date. A program in a prefix
    // may be only a script, so the prefix's fingerprint stands for it.
    const char *check =
        build->compiler_files ? text_format(arena, "string:%s", build->compiler_files) : "content";
    STRINGS_ADD(arena, &sandbox->environment, "CCACHE_DIR=/ccache/files",
                text_format(arena, "CCACHE_COMPILERCHECK=%s", check),
                "CMAKE_C_COMPILER_LAUNCHER=ccache", "CMAKE_CXX_COMPILER_LAUNCHER=ccache");
    *compiling = *sandbox;
    UNSHARE(arena, compiling->environment);
    // PATH cannot catch a compiler that is called by its full path; see lua/libtool.lua.
    if (compiler->prefix)
        PUSH(arena, compiling->environment, "HPCBUILD_LAUNCHER=ccache");
    FOR_EACH (variable, compiling->environment)
        if (text_starts(*variable, "PATH="))
            *variable = text_format(arena, "PATH=/ccache/bin:%s", *variable + strlen("PATH="));
    return true;
}
