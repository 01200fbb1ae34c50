// Reads a variant's `compiler`.
#include "model/version.h"
#include "recipes/read.h"

#include <string.h>

// The probe has the last word. This guess serves on hosts where the compiler is not installed.
static enum compiler_family guess_family(struct arena *arena, const char *cc)
{
    static const struct {
        const char *program;
        enum compiler_family family;
    } known[] = {
        {"gcc", FAMILY_GCC},        {"clang", FAMILY_CLANG}, {"amdclang", FAMILY_CLANG},
        {"armclang", FAMILY_CLANG}, {"icx", FAMILY_INTEL},   {"icc", FAMILY_INTEL},
        {"nvc", FAMILY_NVHPC},      {"pgcc", FAMILY_NVHPC},
    };
    // A target may come before the program's own name, and a version after: x86_64-linux-gnu-gcc-11
    strings parts = text_split(arena, cc, "-");
    FOR_EACH (part, parts)
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (text_equal(*part, known[i].program))
                return known[i].family;
    return FAMILY_UNKNOWN;
}

static bool check_program(struct declaration *declaration, const char *field, const char *program)
{
    if (!program || (text_is_word(program, "._+-") && *program != '-'))
        return true;
    if (strchr(program, '/'))
        return REFUSE(declaration,
                      "%s is a program's name, not a path; give the folder above its bin as prefix",
                      field);
    return REFUSE(declaration, "%s is one program's name, without flags, unlike '%s'", field,
                  program);
}

static bool check_prefix(struct declaration *declaration, const char *field, const char *prefix)
{
    if (!text_is_word(prefix, "/._+-@"))
        return REFUSE(declaration,
                      "%s takes only letters, digits and / . _ + - @, since configure scripts "
                      "split and expand other characters; '%s' has others",
                      field, prefix);
    if (text_equal(prefix, SYSTEM_PREFIX) || text_equal(prefix, "/"))
        return REFUSE(declaration, "the programs in %s are part of the build root; drop %s", prefix,
                      field);
    if (text_ends(prefix, "/bin"))
        return REFUSE(declaration, "%s is the folder above bin; drop /bin from '%s'", field,
                      prefix);
    return true;
}

static bool check_place(struct declaration *declaration, const struct compiler *compiler)
{
    if (!compiler->prefix && compiler->binutils)
        return REFUSE(declaration, "binutils is for a compiler with a prefix; a compiler from the "
                                   "build root uses the build root's binutils");
    if (!compiler->prefix)
        return !compiler->no_rpm ||
               REFUSE(declaration,
                      "rpm = false is for a compiler with a prefix; the libraries of a "
                      "compiler from the build root are always required");
    if (!check_prefix(declaration, "prefix", compiler->prefix) ||
        (compiler->binutils && !check_prefix(declaration, "binutils", compiler->binutils)))
        return false;
    // A distribution's toolset has a prefix, and uses the system's run-time libraries.
    if (!compiler->rpm && !compiler->no_rpm && !compiler->system.count)
        return REFUSE(
            declaration,
            "say how nodes get this compiler's run-time libraries: rpm = \"NAME\" for the "
            "package that has them, or rpm = false if %s is on a shared file system",
            compiler->prefix);
    return true;
}

static bool check_compiler(struct declaration *declaration, const struct compiler *compiler)
{
    if (!declared_name(declaration, compiler->name))
        return false;
    if (!compiler->cc)
        return REFUSE(declaration, "compiler needs cc, as in: cc = \"gcc\"");
    if (compiler->module && (!text_is_word(compiler->module, "/._+-@") || *compiler->module == '-'))
        return REFUSE(declaration,
                      "module is one module's name, as in \"intel/2024.2\", unlike '%s'",
                      compiler->module);
    strings rpms = {0};
    if (compiler->rpm)
        PUSH(declaration->arena, rpms, compiler->rpm);
    return check_program(declaration, "cc", compiler->cc) &&
           check_program(declaration, "cxx", compiler->cxx) &&
           check_program(declaration, "fc", compiler->fc) &&
           declared_rpm_names(declaration, rpms) && check_place(declaration, compiler);
}

bool read_compiler(struct declaration *declaration, struct request *request)
{
    const char *version = field_text(declaration, "version");
    struct compiler compiler = {
        .name = declaration->subject,
        .prefix = field_path(declaration, "prefix"),
        .cc = field_text(declaration, "cc"),
        .cxx = field_text(declaration, "cxx"),
        .fc = field_text(declaration, "fc"),
        .binutils = field_path(declaration, "binutils"),
        .system = field_texts(declaration, "system"),
        .rpm = field_text(declaration, "rpm"),
        .no_rpm = field_false(declaration, "rpm"),
        .module = field_text(declaration, "module"),
        .version = version ? version_parse(declaration->arena, version) : NULL,
        .origin = declaration->origin,
    };
    if (!check_compiler(declaration, &compiler))
        return false;
    if (version && !compiler.version)
        return REFUSE(declaration, "'%s' is not a version; write it as in 14.2.0", version);
    compiler.family = guess_family(declaration->arena, compiler.cc);
    struct compiler *earlier = request_compiler(request, compiler.name);
    if (earlier)
        *earlier = compiler;
    else
        PUSH(declaration->arena, request->compilers, compiler);
    return true;
}
