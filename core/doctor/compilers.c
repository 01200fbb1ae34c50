// Checks each compiler that the run's builds use: that it is here, and that it compiles, links and
// runs a program in the sandbox, with the flags and system headers that the builds get.
#include "doctor/checks.h"
#include "plan/environment.h"
#include "plan/needs.h"

enum { MOST_LINES = 6 };

// The trials print, so that the programs need the language's run-time library.
static const struct {
    const char *file, *source, *command;
} trials[] = {
    [LANGUAGE_C] = {"trial.c", "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }",
                    "$CC $CFLAGS"},
    [LANGUAGE_CXX] = {"trial.cc", "int main() { try { throw 0; } catch (int n) { return n; } }",
                      "$CXX $CXXFLAGS"},
    [LANGUAGE_FORTRAN] = {"trial.f90", "program trial\nprint *, 1\nend program", "$FC $FCFLAGS"},
};

// The nodes that one compiler builds.
struct compiler_use {
    const struct compiler *compiler;
    const char *subject;
    node_list nodes;
};

static void add_problem(struct doctor *doctor, const struct compiler_use *use, const char *text,
                        const char *fix)
{
    doctor_add_problem(doctor, (struct doctor_problem){"compiler", use->subject, text, fix, false});
}

static const char *declaration_fix(struct arena *arena, const struct compiler *compiler)
{
    return text_format(
        arena,
        "install the compiler, readable by all users, or correct it at %s. Builds "
        "see only %s",
        origin_text(arena, compiler->origin),
        compiler->prefix
            ? "its prefix, its `binutils`, the libraries in their RPATHs, and the build root"
            : "the build root's /usr");
}

static bool lacks_own_packages(struct doctor *doctor, const struct compiler *compiler)
{
    need_list needs = {0};
    FOR_EACH (name, compiler->system)
        needs_add(doctor->arena, &needs, doctor->build_host->root, *name);
    FOR_EACH (need, needs)
        if (doctor_lacks_packages(doctor, *need))
            return true;
    return false;
}

static void check_declaration(struct doctor *doctor, const struct compiler_use *use)
{
    struct arena *arena = doctor->arena;
    const struct compiler *compiler = use->compiler;
    const char *place = origin_text(arena, compiler->origin);
    FOR_EACH (node, use->nodes)
        if (node_uses_fortran(*node) && !compiler->fc)
            add_problem(
                doctor, use,
                text_format(arena, "%s needs Fortran, and this compiler has no fc", (*node)->id),
                text_format(arena, "name fc at %s, or turn Fortran off", place));
    if (compiler->runtime_folders.count && !compiler->rpm && !compiler->no_rpm)
        add_problem(
            doctor, use,
            text_format(arena, "nodes need its run-time libraries in %s",
                        strings_join(arena, compiler->runtime_folders, ", ")),
            text_format(arena, "name their package with rpm at %s, or say rpm = false", place));
}

// A compiler with a sysroot of its own works, but does not see the build root's libraries.
static void add_system_headers(struct doctor *doctor, const struct compiler_use *use,
                               struct buffer *script)
{
    strings headers = {0};
    FOR_EACH (node, use->nodes) {
        need_list needs = needs_of_node(doctor->arena, doctor->build_host->root, *node, NULL);
        FOR_EACH (need, needs)
            if (!doctor_lacks_packages(doctor, *need))
                strings_add_all(doctor->arena, &headers, (*need)->headers);
    }
    FOR_EACH (header, headers) {
        const char *line = text_format(doctor->arena, "#include <%s>", *header);
        // A header that the build root's gcc cannot read as C says nothing about this compiler.
        buffer_add(script,
                   "echo %s >header.c\n"
                   "! /usr/bin/gcc -M header.c >/dev/null 2>&1 || $CC -M header.c >/dev/null\n",
                   text_shell_word(doctor->arena, line));
    }
}

static const char *trial_script(struct doctor *doctor, const struct compiler_use *use)
{
    struct arena *arena = doctor->arena;
    struct buffer script = {.arena = arena};
    // Without isolation, /tmp is the host's.
    buffer_add(&script, "work=$(mktemp -d)\ntrap 'rm -rf \"$work\"' EXIT\ncd \"$work\"\n");
    for (enum language language = 0; language < LANGUAGES; language++) {
        if (!language_program(arena, use->compiler, language))
            continue;
        const char *file = trials[language].file;
        buffer_add(&script, "echo %s >%s\n%s %s $LDFLAGS -o trial\n./trial\n",
                   text_shell_word(arena, trials[language].source), file, trials[language].command,
                   file);
    }
    add_system_headers(doctor, use, &script);
    return buffer_text(&script);
}

static void run_trials(struct doctor *doctor, const struct compiler_use *use)
{
    struct arena *arena = doctor->arena;
    const struct build_host *build_host = doctor->build_host;
    struct sandbox sandbox = {
        .root = build_host->root,
        .isolated = build_host->isolated,
        .mounts = use->compiler->mounts,
        .environment = environment_for_trial(arena, build_host->graph->request, use->compiler),
    };
    struct process_result result = {0};
    AUTO_ERROR struct error error = {0};
    bool ran = sandbox_run_script(arena, &sandbox, trial_script(doctor, use), &result, &error);
    if (ran && result.status == 0)
        return;
    strings lines = text_split(arena, ran ? result.errors : error.text, "\n");
    if (lines.count > MOST_LINES)
        lines.count = MOST_LINES;
    add_problem(doctor, use,
                text_format(arena, "a trial program failed in the sandbox\n%s",
                            strings_join(arena, lines, "\n")),
                "if its assembler and linker are in another prefix, name that as `binutils`. The "
                "compiler must know the variant's cpu, and have no sysroot of its own");
}

static void check_declared(struct doctor *doctor, const struct compiler_use *use)
{
    struct arena *arena = doctor->arena;
    const struct compiler *compiler = use->compiler;
    // Missing packages and a sandbox that does not start are reported already.
    bool explained = !doctor->can_compile || lacks_own_packages(doctor, compiler);
    check_declaration(doctor, use);
    if (!explained && compiler->probed)
        run_trials(doctor, use);
    else if (!explained && compiler->probe_failure)
        add_problem(doctor, use, compiler->probe_failure, declaration_fix(arena, compiler));
    const char *family = compiler_family_name(compiler->family);
    doctor_add_checked(doctor, use->subject, "%s %s in %s", family ? family : compiler->cc,
                       compiler->version ? compiler->version : "of unknown version",
                       compiler->prefix ? compiler->prefix : "the build root");
}

static bool tests_compiler(const struct recipe *recipe)
{
    FOR_EACH (condition, recipe->conditions)
        if (condition->when.compiler_test)
            return true;
    FOR_EACH (conflict, recipe->conflicts)
        if (conflict->spec.compiler_test)
            return true;
    return false;
}

// A build root need not have a gcc, unless a recipe has a rule on that gcc's version.
static void check_root_gcc(struct doctor *doctor, const struct compiler *gcc)
{
    bool needed = false;
    FOR_EACH (node, doctor->build_host->nodes)
        needed |= !(*node)->external && !(*node)->compiler->name && tests_compiler((*node)->recipe);
    if (needed && doctor->can_compile && gcc->probe_failure)
        doctor_add_problem(doctor, (struct doctor_problem){
                                       .kind = "compiler",
                                       .subject = "host",
                                       .text = gcc->probe_failure,
                                       .fix = "install the system's packages for gcc again",
                                   });
}

// The compilers are taken from the nodes and not from the request, since a base has its own.
void check_compilers(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    check_root_gcc(doctor, &doctor->build_host->graph->request->root_compiler);
    VECTOR(struct compiler_use) uses = {0};
    FOR_EACH (node, doctor->build_host->nodes) {
        const struct compiler *compiler = (*node)->compiler;
        if ((*node)->external || !compiler->name)
            continue;
        size_t at = 0;
        while (at < uses.count && uses.items[at].compiler != compiler)
            at++;
        if (at == uses.count)
            PUSH(arena, uses, {compiler, text_format(arena, "%%%s", compiler->name), {0}});
        PUSH(arena, uses.items[at].nodes, *node);
    }
    FOR_EACH (use, uses)
        check_declared(doctor, use);
}
