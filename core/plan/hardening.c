// PIE and FORTIFY are right for some compiler commands only: a plain -fPIE or -pie would break a
// shared library, and a plain -D_FORTIFY_SOURCE warns at -O0. A gcc specs file decides for each
// command. It also lets a flag that the package's own build passes win.
// Other families read no specs file. They get plain flags, and their own default for PIE.
#include "plan/hardening.h"

#include "model/plan.h"
#include "model/version.h"

#define SPECS_FLAG "-specs=" GCC_SPECS_PATH
#define FULL_RELRO_FLAG "-Wl,-z,relro,-z,now"

static bool is_hardened(const struct node *node, enum hardening_part part)
{
    FOR_EACH (exception, node->recipe->unhardened)
        if (exception->part == part && node_matches(node, &exception->when))
            return false;
    return true;
}

// A library that calls a missing function can be loaded only with lazy binding.
static bool waives_missing_symbols(const struct node *node)
{
    FOR_EACH (waiver, node->recipe->waivers)
        if (text_equal(waiver->finding, "missing-symbol") && node_matches(node, &waiver->when))
            return true;
    return false;
}

// Which parts of the hardening a build gets.
struct parts {
    bool stack, fortify, now, pie;
};

// An unhardened part is turned off explicitly, since some compilers turn it on by default.
static const char *gcc_specs(struct arena *arena, struct parts parts)
{
    const char *fortify = parts.fortify ? " %{!O0:%{O*:-D_FORTIFY_SOURCE=2}}" : "";
    return text_format(arena,
                       "*self_spec:\n"
                       "+ "
                       "%%{!fpic:%%{!fPIC:%%{!fpie:%%{!fPIE:%%{!fno-pic:%%{!fno-PIC:%%{!fno-pie:%%{"
                       "!fno-PIE:%s}}}}}}}}"
                       " %%{!shared:%%{!static:%%{!static-pie:%%{!r:%%{!pie:%%{!no-pie:%s}}}}}}\n"
                       "\n"
                       "*cpp:\n"
                       "+ %%{!D_FORTIFY_SOURCE*:%%{!U_FORTIFY_SOURCE:-U_FORTIFY_SOURCE%s}}\n",
                       parts.pie ? "-fPIE" : "-fno-PIE", parts.pie ? "-pie" : "-no-pie", fortify);
}

static bool is_all_gcc(const struct compiler *compiler)
{
    for (enum language language = 0; language < LANGUAGES; language++)
        if (language_family(compiler, language) != FAMILY_GCC)
            return false;
    return true;
}

// The version is that of `cc`, so it says nothing of a program from another family.
static bool has_stack_clash_flag(const struct compiler *compiler, enum language language,
                                 const struct target *target)
{
    static const char *const since[] = {
        [FAMILY_GCC] = "8", [FAMILY_CLANG] = "11", [FAMILY_INTEL] = "2022"};
    enum compiler_family family = language_family(compiler, language);
    if (!compiler->name)
        return true;
    return family == compiler->family && family < COUNT_OF(since) && compiler->version &&
           version_compare(compiler->version, since[family]) >= 0 &&
           (family == FAMILY_GCC || text_equal(target->arch, "x86_64"));
}

static const char *stack_flags(struct parts parts, bool has_clash_flag)
{
    if (!parts.stack)
        return "-fno-stack-protector";
    return has_clash_flag ? "-fstack-protector-strong -fstack-clash-protection"
                          : "-fstack-protector-strong";
}

// These flags do the work of the specs file, as far as plain flags can.
static const char *plain_flags(struct arena *arena, struct parts parts, enum language language)
{
    const char *fortify =
        parts.fortify ? " -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2" : " -U_FORTIFY_SOURCE";
    return text_format(arena, "%s%s", language == LANGUAGE_FORTRAN ? "" : fortify,
                       parts.pie ? "" : " -fno-PIE");
}

static struct hardening hardening_from(struct arena *arena, const struct compiler *compiler,
                                       const struct target *target, struct parts parts, bool specs)
{
    struct hardening hardening = {.gcc_specs = specs ? gcc_specs(arena, parts) : NULL};
    for (enum language language = 0; language < LANGUAGES; language++) {
        if (!language_takes_gcc_flags(compiler, language))
            continue;
        const char *stack = stack_flags(parts, has_stack_clash_flag(compiler, language, target));
        const char *rest = specs ? " " SPECS_FLAG : plain_flags(arena, parts, language);
        hardening.compiler_flags[language] = text_format(arena, "%s%s", stack, rest);
    }
    bool no_pie = !parts.pie && language_takes_gcc_flags(compiler, LANGUAGE_C);
    const char *rest = specs ? " " SPECS_FLAG : no_pie ? " -no-pie" : "";
    hardening.linker_flags =
        text_format(arena, "%s%s", parts.now ? FULL_RELRO_FLAG : "-Wl,-z,relro,-z,lazy", rest);
    return hardening;
}

struct hardening hardening_of(struct arena *arena, const struct node *node)
{
    struct parts parts = {
        .stack = is_hardened(node, HARDEN_STACK),
        .fortify = is_hardened(node, HARDEN_FORTIFY),
        .now = is_hardened(node, HARDEN_NOW) && !waives_missing_symbols(node),
        .pie = is_hardened(node, HARDEN_PIE),
    };
    return hardening_from(arena, node->compiler, node->target, parts, is_all_gcc(node->compiler));
}

struct hardening hardening_for_trial(struct arena *arena, const struct compiler *compiler,
                                     const struct target *target)
{
    return hardening_from(arena, compiler, target, (struct parts){true, true, true, true}, false);
}

// The specs file is in another folder when a source RPM is rebuilt, so any folder matches.
const char *hardening_removal_script(void)
{
    return "specs='-specs=[^ ]*/" GCC_SPECS_NAME "'\n"
           "[ ! -d \"$DESTDIR\" ] || grep -rIlZ -e \"$specs\" \"$DESTDIR\" |\n"
           "  xargs -0 -r sed -i -e \"s| *$specs||g\" -e 's| *" FULL_RELRO_FLAG "||g'";
}
