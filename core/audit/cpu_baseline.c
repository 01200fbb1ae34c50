// Checks that no file needs a newer CPU than the variant's `cpu`. A smoke test cannot show that,
// since it runs on the build host's CPU. Only x86-64 is checked.
#include "audit/checks.h"
#include "audit/script.h"
#include "elf/x86_baseline.h"
#include "model/cpu.h"
#include "plan/compiler_flags.h"
#include "sandbox/sandbox.h"
#include "util/path.h"

#include <elf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// This many paths always fit on one command line.
enum { FILES_AT_ONCE = 256 };

// The instruction sets that compilers use on their own when a flag allows it, newest first. An
// instruction belongs to the first set that matches. tzcnt is absent because old CPUs run it as
// bsf. elf/x86_baseline.c must accept none of these instructions.
static const struct instruction_set {
    const char *name;
    const char *macro; // the compiler defines this for a CPU that has the set
    int level;         // the N of the first x86-64-vN that has the set
    const char *test;  // an awk condition on `bytes` and on `text`, the disassembled instruction
} instruction_sets[] = {
    {"AVX-512", "__AVX512F__", 4, "bytes ~ /^62 / || text ~ /^k[a-z]+ .*%k[0-7]/"},
    {"FMA", "__FMA__", 3, "text ~ /^vfn?m[a-z]+(132|213|231)/"},
    {"AVX2", "__AVX2__", 3,
     "text ~ /^v(pbroadcast|p?gather|insert|extract)i?(128|[bwdq] |[dq][dqp])/ || "
     "(text ~ /^vp.*%ymm/ && text !~ /^vp(ermil|erm2f|test)/)"},
    {"AVX", "__AVX__", 3, "bytes ~ /^c[45] / && text ~ /^v/"},
    {"BMI2", "__BMI2__", 3, "text ~ /^(bzhi|mulx|pdep|pext|rorx|sarx|shlx|shrx)[lq]? /"},
    {"BMI", "__BMI__", 3, "text ~ /^(andn|bextr|blsi|blsmsk|blsr)[lq]? /"},
    {"LZCNT", "__LZCNT__", 3, "text ~ /^lzcnt/"},
    {"POPCNT", "__POPCNT__", 2, "text ~ /^popcnt/"},
    {"SSE4.2", "__SSE4_2__", 2, "text ~ /^(crc32|pcmpgtq|pcmp[ei]str)/"},
    {"SSE4.1", "__SSE4_1__", 2,
     "text ~ /^(p?blend|dpp[sd]|extractps|insertps|packusdw|pcmpeqq|p(ext|ins)r[bdq]|"
     "pm(ax|in)(s[bd]|u[wd])|pmov[sz]x|pmul(dq|ld)|ptest|round[ps][sd])/"},
    {"SSSE3", "__SSSE3__", 2,
     "text ~ /^(pabs|palignr|ph(add|sub)|pmaddubsw|pmulhrsw|pshufb|psign)/"},
    {"SSE3", "__SSE3__", 2, "text ~ /^(addsubp|h(add|sub)p|lddqu|mov(d|s[hl])dup|fisttp)/"},
};

// Reads objdump's output for one file, and prints at most one line. FILE and SET are numbers.
//   FILE picks      the file asks the CPU what it can do, or has an IFUNC
//   FILE needs SET  SET is the newest set that the file uses, and whose macro is not in `has`
//   FILE unread     objdump failed
// Hand-written assembly may keep tables among its code. Those disassemble as nonsense, so a
// function does not count if objdump finds a "(bad)" instruction in it.
static const char awk_head[] =
    "function end_function() {\n"
    "  if (used < first && !bad) first = used\n"
    "  used = none; bad = 0\n"
    "}\n"
    "BEGIN { FS = \"\\t\"; first = used = none = 99 }\n"
    "NF < 3 {\n"
    "  if (/IRELATIVE|^[0-9a-f]+ [lg ][w ]  i|__cpu_model|__x86_get_cpu/) { picks = 1; exit }\n"
    "  if (/^unread$/) unread = 1\n"
    "  if (/>:$/) end_function()\n"
    "  next\n"
    "}\n"
    "$3 ~ /^(mov[a-z]? |lea|call|j|push|pop |test|cmp|add |sub |xor |nop|ret)/ { next }\n"
    "$3 ~ /^cpuid/ { picks = 1; exit }\n"
    "$3 ~ /[(]bad[)]/ { bad = 1; next }\n"
    "{ bytes = $2; text = $3 }\n";

static const char awk_tail[] = "END {\n"
                               "  end_function()\n"
                               "  if (picks) print file, \"picks\"\n"
                               "  else if (unread) print file, \"unread\"\n"
                               "  else if (first != none) print file, \"needs\", first\n"
                               "}\n";

static const char *awk_program(struct arena *arena)
{
    struct buffer program = {.arena = arena};
    buffer_add(&program, "%s", awk_head);
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++)
        buffer_add(&program, "%s { if (used > %zu && !index(has, \"%s\")) used = %zu; next }\n",
                   instruction_sets[i].test, i, instruction_sets[i].macro, i);
    buffer_add(&program, "%s", awk_tail);
    return buffer_text(&program);
}

// The arguments are a C compiler, the CPU's flags, the awk program, the first file's number, and
// the files. Only the pipe ever holds disassembly.
//
// The CPU also has whatever the distribution's own gcc assumes, since the distribution boots on no
// less. That gcc's libgcc is linked into our files, and on EL9 it is compiled for x86-64-v2.
static const char scan_script[] =
    "compiler=$1 flags=$2 program=$3 number=$4; shift 4\n"
    "sets_of() {\n"
    "  \"$@\" -dM -E -xc /dev/null | grep -E '__(AVX|FMA|BMI|LZ|POP|SS)' | tr '\\n' ' '\n"
    "}\n"
    "has=$(sets_of $compiler $flags)\n"
    "test -n \"$has\"\n"
    "PATH=" SANDBOX_PATH "\n" // the package itself may be an awk or a binutils
    "has=\"$has $(sets_of gcc)\"\n"
    "for file; do\n"
    "  { objdump -TR \"$file\" || :; objdump -dw \"$file\" || echo unread; } 2>/dev/null |\n"
    "    awk -v file=$number -v has=\"$has\" \"$program\"\n"
    "  number=$((number + 1))\n"
    "done\n";

// What the scan found in one file.
struct cpu_use {
    const struct own_file *file;
    bool picks_at_run_time;
    const struct instruction_set *lacking; // NULL if the CPU has all that the file uses
};
typedef VECTOR(struct cpu_use) cpu_uses;

static bool read_result(struct arena *arena, const char *line, cpu_uses uses, struct error *error)
{
    strings words = text_split(arena, line, " ");
    size_t number = words.count >= 2 ? strtoul(words.items[0], NULL, 10) : uses.count;
    if (number >= uses.count)
        return true;
    struct cpu_use *use = &uses.items[number];
    if (text_equal(words.items[1], "unread"))
        return error_set(error, ERROR_FAILED,
                         "objdump cannot read %s; check that the build root has binutils",
                         use->file->path);
    use->picks_at_run_time = text_equal(words.items[1], "picks");
    size_t set = words.count >= 3 ? strtoul(words.items[2], NULL, 10) : SIZE_MAX;
    if (set < COUNT_OF(instruction_sets))
        use->lacking = &instruction_sets[set];
    return true;
}

static bool scan(const struct installation *installation, const char *cpu, cpu_uses uses,
                 size_t first, struct error *error)
{
    struct arena *arena = installation->arena;
    strings command = {0};
    // NVIDIA's compilers spell the CPU's flags in another way, so the build root's gcc is asked.
    const struct compiler *compiler = installation->node->compiler;
    const char *cc = compiler->family == FAMILY_NVHPC
                         ? "/usr/bin/gcc"
                         : language_program(arena, compiler, LANGUAGE_C);
    STRINGS_ADD(arena, &command, "sh", "-ec", scan_script, "sh", cc,
                cpu_flags(arena, "x86_64", cpu), awk_program(arena),
                text_format(arena, "%zu", first));
    for (size_t i = first; i < uses.count && i < first + FILES_AT_ONCE; i++)
        PUSH(arena, command, installation_path(installation, uses.items[i].file->path));
    struct process_result result;
    if (!command_run_installed(installation, command, &result, error))
        return false;
    if (result.status != 0)
        return error_set(error, ERROR_FAILED, "the audit cannot check %s for cpu \"%s\": %s",
                         installation->node->id, cpu, text_trim(arena, result.errors));
    strings lines = text_split(arena, result.output, "\n");
    FOR_EACH (line, lines)
        if (!read_result(arena, *line, uses, error))
            return false;
    return true;
}

// Whether the file is one of several builds of the same code, among which the loader or another
// file of the package chooses. Such a file is named after what it needs.
static bool is_picked_by_another(const struct cpu_use *use, bool package_picks)
{
    static const char *const marks[] = {"avx", "sse3", "sse4", "fma", "x86-64-v", "x86_64_v"};
    const char *path = use->file->path, *folder = "glibc-hwcaps/x86-64-v";
    const char *hwcaps = strstr(path, folder);
    if (hwcaps)
        return hwcaps[strlen(folder)] - '0' >= use->lacking->level;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (package_picks && strcasestr(path, marks[i]))
            return true;
    return false;
}

static void report_use(struct report *report, const struct cpu_use *use, const char *cpu)
{
    struct arena *arena = report->installation->arena;
    const struct instruction_set *set = use->lacking;
    report_add(
        report,
        (struct finding){
            FINDING_CPU_BASELINE,
            use->file,
            set->name,
            text_format(arena,
                        "%s instructions are used without asking the CPU, and a node with "
                        "cpu \"%s\" would die of SIGILL",
                        set->name, cpu),
            text_format(arena,
                        "find the -m flag that the build adds, and turn it off; or, if every node "
                        "has %s, say cpu \"x86-64-v%d\" in the variant",
                        set->name, set->level),
        });
}

static bool scan_all(const struct installation *installation, const char *cpu, cpu_uses uses,
                     bool *any_picks, struct error *error)
{
    for (size_t first = 0; first < uses.count; first += FILES_AT_ONCE)
        if (!scan(installation, cpu, uses, first, error))
            return false;
    FOR_EACH (use, uses)
        *any_picks |= use->picks_at_run_time;
    return true;
}

bool check_cpu_baseline(struct installation *installation, struct report *report,
                        struct error *error)
{
    audit_rule_list rules = installation->rules->of[RULE_CPU];
    if (!rules.count)
        return true;
    struct arena *arena = installation->arena;
    const char *cpu = rules.items[0].name;
    const char *top = build_prefix_on_host(arena, installation->build);
    cpu_uses suspects = {0}, plain = {0};
    FOR_EACH (file, installation->files) {
        if (!file->loaded || file->loaded->elf->machine != EM_X86_64)
            continue;
        cpu_uses *uses =
            x86_file_is_baseline(path_join(arena, top, file->path)) ? &plain : &suspects;
        PUSH(arena, *uses, {.file = file});
    }
    bool package_picks = false, any_lacking = false;
    if (!scan_all(installation, cpu, suspects, &package_picks, error))
        return false;
    FOR_EACH (use, suspects)
        any_lacking |= use->lacking != NULL;
    // A plain file needs nothing new itself, but it may be the file that picks among the others.
    if (any_lacking && !package_picks && !scan_all(installation, cpu, plain, &package_picks, error))
        return false;
    FOR_EACH (use, suspects)
        if (use->lacking && !is_picked_by_another(use, package_picks))
            report_use(report, use, cpu);
    return true;
}
