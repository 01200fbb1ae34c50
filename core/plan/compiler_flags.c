#include "plan/compiler_flags.h"

#include "model/cpu.h"

enum compiler_family language_family(const struct compiler *compiler, enum language language)
{
    const enum compiler_family families[] = {compiler->family, compiler->cxx_family,
                                             compiler->fc_family};
    return families[language];
}

const char *language_program(struct arena *arena, const struct compiler *compiler,
                             enum language language)
{
    static const char *const of_root[] = {"gcc", "g++", "gfortran"};
    const char *declared[] = {compiler->cc, compiler->cxx, compiler->fc};
    if (!compiler->name)
        return of_root[language];
    return declared[language] ? compiler_program(arena, compiler, declared[language]) : NULL;
}

bool language_takes_gcc_flags(const struct compiler *compiler, enum language language)
{
    enum compiler_family family = language_family(compiler, language);
    return family == FAMILY_GCC || (family != FAMILY_NVHPC && language != LANGUAGE_FORTRAN);
}

// The Fortran compilers of clang and Intel get no flag, and so compile for the architecture's
// oldest CPU. NVIDIA's compilers would compile for the build host's CPU; "px" is their oldest.
static const char *cpu_flags_of(struct arena *arena, const struct request *request,
                                const struct compiler *compiler, enum language language)
{
    const char *arch = request->target.arch, *cpu = request->cpu;
    if (language_family(compiler, language) == FAMILY_NVHPC)
        return text_format(arena, "-tp=%s", cpu && !text_equal(cpu, "x86-64") ? cpu : "px");
    if (!cpu && text_equal(arch, "x86_64"))
        cpu = "x86-64";
    return cpu && language_takes_gcc_flags(compiler, language) ? cpu_flags(arena, arch, cpu) : NULL;
}

const char *language_flags(struct arena *arena, const struct request *request,
                           const struct compiler *compiler, enum language language)
{
    strings flags = {0};
    PUSH(arena, flags, "-O2 -g");
    const char *cpu = cpu_flags_of(arena, request, compiler, language);
    if (cpu)
        PUSH(arena, flags, cpu);
    // By default Intel's compilers reorder arithmetic, which changes the results of reductions.
    if (language_family(compiler, language) == FAMILY_INTEL)
        PUSH(arena, flags, "-fp-model=precise");
    return strings_join(arena, flags, " ");
}
