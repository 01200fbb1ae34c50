#include "model/compiler.h"

#include "util/path.h"

static const char *const family_names[] = {
    [FAMILY_GCC] = "gcc",     [FAMILY_CLANG] = "clang", [FAMILY_INTEL] = "intel",
    [FAMILY_NVHPC] = "nvhpc", [FAMILY_UNKNOWN] = NULL,
};

const char *compiler_family_name(enum compiler_family family)
{
    return family_names[family];
}

enum compiler_family compiler_family_parse(const char *name)
{
    enum compiler_family family = FAMILY_GCC;
    while (family != FAMILY_UNKNOWN && !text_equal(name, family_names[family]))
        family++;
    return family;
}

enum compiler_fit compiler_fit(const struct compiler *compiler, enum compiler_family family,
                               version_range range)
{
    if (compiler->family == FAMILY_UNKNOWN)
        return COMPILER_MAY_FIT;
    if (compiler->family != family)
        return COMPILER_DIFFERS;
    if (!compiler->version)
        return range_is_any(range) ? COMPILER_FITS : COMPILER_MAY_FIT;
    return range_contains(range, compiler->version) ? COMPILER_FITS : COMPILER_DIFFERS;
}

const char *compiler_text(struct arena *arena, const struct compiler *compiler)
{
    const char *family = compiler_family_name(compiler->family);
    const char *text = family ? family : compiler->cc;
    if (compiler->version)
        text = text_format(arena, "%s %s", text, compiler->version);
    return compiler->name ? text_format(arena, "%%%s (%s)", compiler->name, text) : text;
}

const char *compiler_program(struct arena *arena, const struct compiler *compiler,
                             const char *program)
{
    return compiler->prefix ? text_format(arena, "%s/bin/%s", compiler->prefix, program) : program;
}

const char *compiler_runpath_flags(struct arena *arena, const struct compiler *compiler)
{
    const char *folders = strings_join(arena, compiler->runtime_folders, ":");
    return *folders ? text_format(arena, "-Wl,-rpath,%s", folders) : "";
}

bool is_runtime_soname(const char *name)
{
    static const char *const patterns[] = {
        "libgcc_s.so.?", "libstdc++.so.?", "libgfortran.so.?", "libquadmath.so.?",
        "libgomp.so.?",  "libomp.so",      "libc++.so.?",      "libflang*.so",
        "libimf.so",     "libintlc.so.?",  "libifcore*.so.?",  "libiomp5.so",
        "libnvc.so",     "libnvf.so",      "libpgc.so",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (path_matches(patterns[i], name))
            return true;
    return false;
}
