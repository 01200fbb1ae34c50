#include "compiler/probe.h"

#include "model/version.h"
#include "sandbox/sandbox.h"

#include <ctype.h>
#include <string.h>

#define END_MARK "@end-of-answer@"

// The arguments are the programs. A compiler may wait without end for its licence server.
static const char probe_script[] = "for program; do\n"
                                   "  timeout 30 \"$program\" --version || exit\n"
                                   "  echo " END_MARK "\n"
                                   "done";

enum { STATUS_TIMED_OUT = 124, STATUS_NOT_FOUND = 127 };

// Vendors build on clang, and may say so. Their own names therefore come first.
static enum compiler_family family_in(const char *text)
{
    static const struct {
        const char *sign;
        enum compiler_family family;
    } signs[] = {
        {"Intel(R)", FAMILY_INTEL},
        {"Intel Corporation", FAMILY_INTEL},
        {"NVIDIA Compilers", FAMILY_NVHPC},
        {"PGI Compilers", FAMILY_NVHPC},
        {"clang version", FAMILY_CLANG},
        {"flang", FAMILY_CLANG},
        {"based on LLVM", FAMILY_CLANG},
        {"Free Software Foundation", FAMILY_GCC},
        {"(GCC)", FAMILY_GCC},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(text, signs[i].sign))
            return signs[i].family;
    return FAMILY_UNKNOWN;
}

// The version is the first dotted number that starts a word outside parentheses. Parentheses hold
// the packager's own numbers.
static const char *version_in(struct arena *arena, const char *text)
{
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth || *at != ' ' || !isdigit((unsigned char)at[1]))
            continue;
        const char *number = text_slice(arena, at + 1, strspn(at + 1, "0123456789."));
        if (strchr(number, '.'))
            return version_parse(arena, number);
    }
    return NULL;
}

struct compiler_banner compiler_banner_read(struct arena *arena, const char *text)
{
    return (struct compiler_banner){family_in(text), version_in(arena, text)};
}

static const char *first_line(struct arena *arena, const char *text)
{
    strings lines = text_split(arena, text, "\n");
    return lines.count ? lines.items[0] : "nothing";
}

static const char *failure_of(struct arena *arena, const char *program,
                              const struct process_result *result)
{
    if (result->status == STATUS_TIMED_OUT)
        return text_format(arena, "`%s --version` does not end; builds have no network", program);
    if (result->status == STATUS_NOT_FOUND && strstr(result->errors, "failed to run"))
        return text_format(arena, "the sandbox has no program %s", program);
    return text_format(arena, "`%s --version` fails in the sandbox: %s", program,
                       first_line(arena, result->errors));
}

// Returns the failure, or NULL once `banners` has an entry for each program.
static const char *ask_programs(struct arena *arena, const struct sandbox *sandbox,
                                strings programs, struct compiler_banner *banners)
{
    strings command = {0};
    STRINGS_ADD(arena, &command, "/bin/sh", "-c", probe_script, "sh");
    strings_add_all(arena, &command, programs);
    AUTO_ERROR struct error error = {0};
    struct process_result result;
    if (!sandbox_run(arena, sandbox, command, &result, &error))
        return text_copy(arena, first_line(arena, error.text));
    const char *rest = result.output;
    FOR_EACH (program, programs) {
        const char *end = strstr(rest, END_MARK);
        if (!end)
            return failure_of(arena, *program, &result);
        const char *answer = text_slice(arena, rest, (size_t)(end - rest));
        *banners = compiler_banner_read(arena, answer);
        if (banners->family == FAMILY_UNKNOWN || !banners->version)
            return text_format(arena,
                               "%s is none of gcc, clang, intel and nvhpc; its --version says: %s",
                               *program, first_line(arena, answer));
        banners++;
        rest = end + strlen(END_MARK);
    }
    return NULL;
}

void compiler_probe(struct arena *arena, const struct build_root *root, bool isolated,
                    struct compiler *compiler)
{
    if (compiler->probe_failure)
        return;
    const char *names[] = {compiler->name ? compiler->cc : "gcc", compiler->cxx, compiler->fc};
    strings programs = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i])
            PUSH(arena, programs, compiler_program(arena, compiler, names[i]));
    struct sandbox sandbox = {.root = root, .isolated = isolated, .mounts = compiler->mounts};
    struct compiler_banner banners[COUNT_OF(names)] = {0};
    compiler->probe_failure = ask_programs(arena, &sandbox, programs, banners);
    if (compiler->probe_failure)
        return;
    compiler->probed = true;
    compiler->family = banners[0].family;
    compiler->version = banners[0].version;
    compiler->cxx_family = banners[compiler->cxx ? 1 : 0].family;
    compiler->fc_family = banners[compiler->fc ? programs.count - 1 : 0].family;
}
