#include "cli/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 4096, LARGEST_COUNT = 999999 };

enum value_kind { FLAG, TEXT, CHOICE, COUNT, LIST, NAMES };

struct option {
    const char *name, *value;
    enum value_kind kind;
    size_t offset;
    unsigned group;
    const char *help;
};

#define AT(field) offsetof(struct options, field)
static const struct option table[] = {
    {"--variant", "NAME", TEXT, AT(project.variant), OPTIONS_CATALOG,
     "the stack to work on; SPECs narrow or extend it"},
    {"--with", "FEATURE", NAMES, AT(request.with), OPTIONS_REQUEST,
     "turn this feature on in every package that has it"},
    {"--without", "NAME", NAMES, AT(request.without), OPTIONS_REQUEST,
     "turn the feature off, and leave the package out"},
    {"--external", "NAME=X", LIST, AT(request.externals), OPTIONS_REQUEST,
     "use an installed copy; X is its prefix, or its version"},
    {"--pin", "SPEC", LIST, AT(request.pins), OPTIONS_REQUEST,
     "use this version in place of the variant's"},
    {"--arch", "NAME", TEXT, AT(project.arch), OPTIONS_REQUEST | OPTIONS_CHECK,
     "resolve for another architecture"},
    {"--only", "NAME", NAMES, AT(plan.only), OPTIONS_ONLY,
     "work only on this package and what it needs"},
    {"--recipes", "DIR", LIST, AT(project.recipes), OPTIONS_CATALOG,
     "a recipe folder to search first, or a git URL#REF"},
    {"--lock", "FILE", TEXT, AT(project.lock), OPTIONS_CATALOG,
     "the lock (default locks/VARIANT.lock)"},
    {"--base-lock", "FILE", TEXT, AT(project.base_lock), OPTIONS_CATALOG,
     "the lock of the variant's base (default locks/BASE.lock)"},
    {"--locked", NULL, FLAG, AT(project.locked), OPTIONS_REQUEST,
     "fail rather than change a version or source"},
    {"--rebuild", NULL, FLAG, AT(rebuild), OPTIONS_UPDATE,
     "rebuild the dependents of NAME, although they could stay"},
    {"--offline", NULL, FLAG, AT(runtime.offline), OPTIONS_CATALOG, "use no network"},
    {"--source", "upstream|distro", CHOICE, AT(runtime.source), OPTIONS_CATALOG,
     "with distro, contact no upstream host"},
    {"--mirror", "DIR|URL", LIST, AT(runtime.mirrors), OPTIONS_CATALOG,
     "look for sources here first"},
    {"--sandbox", "NAME", TEXT, AT(project.sandbox),
     OPTIONS_SANDBOX | OPTIONS_REQUEST | OPTIONS_NEW, "the build root (default host)"},
    {"--renew-root", NULL, FLAG, AT(project.renew_root), OPTIONS_FETCH,
     "create the build root again, from today's packages"},
    {"--isolation", "bwrap|none", CHOICE, AT(project.isolation), OPTIONS_SANDBOX | OPTIONS_NEW,
     "with none, use no sandbox; only for a throwaway container"},
    {"--scratch", "DIR", TEXT, AT(plan.scratch), OPTIONS_SANDBOX, "where build trees go"},
    {"-j", "N", COUNT, AT(run.jobs), OPTIONS_BUILD,
     "jobs at once, over all builds (default: all cores)"},
    {"--keep-going", NULL, FLAG, AT(run.keep_going), OPTIONS_BUILD,
     "after a failed build, go on with those that do not need it"},
    {"--print-missing", NULL, FLAG, AT(print_missing), OPTIONS_BUILD,
     "only list the system packages to install"},
    {"--ccache", NULL, FLAG, AT(plan.ccache), OPTIONS_BUILD, "compile through ccache"},
    {"--keep-tree", NULL, FLAG, AT(plan.keep_trees), OPTIONS_FAILURE,
     "keep each build's tree for `shell`, though it succeeds"},
    {"--failed-logs", "DIR", TEXT, AT(failed_logs), OPTIONS_FAILURE,
     "copy the log of each failed build into this folder"},
    {"--retry", NULL, FLAG, AT(shell.retry), OPTIONS_SHELL,
     "go on with the build in the tree; nothing is stored"},
    {"--save-patch", "NAME", TEXT, AT(shell.patch.name), OPTIONS_SHELL,
     "add the tree's edits to the recipe, as this patch"},
    {"--file", "PATH", LIST, AT(shell.patch.files), OPTIONS_SHELL,
     "save only this file's edit, even if the file is new"},
    {"--fresh", NULL, FLAG, AT(shell.fresh), OPTIONS_SHELL, "replace the kept tree with a new one"},
    {"--cache", "DIR|URL", TEXT, AT(runtime.cache), OPTIONS_CACHE,
     "share builds through this cache"},
    {"--cache-read-only", NULL, FLAG, AT(runtime.cache_read_only), OPTIONS_CACHE,
     "use the cache, but add nothing to it"},
    {"--executor", "local|slurm", CHOICE, AT(run.executor), OPTIONS_EXECUTOR,
     "with slurm, each build is a batch job"},
    {"--partition", "NAME", TEXT, AT(run.partition), OPTIONS_EXECUTOR, "the jobs' partition"},
    {"--account", "NAME", TEXT, AT(run.account), OPTIONS_EXECUTOR, "the jobs' account"},
    {"--time", "LIMIT", TEXT, AT(run.time), OPTIONS_EXECUTOR,
     "each job's time limit, as sbatch takes it"},
    {"--matrix", "FILE", TEXT, AT(matrix.file), OPTIONS_MATRIX,
     "the matrix (default: the first matrix.lua)"},
    {"--cell", "NAME", NAMES, AT(matrix.cells), OPTIONS_MATRIX,
     "only this cell; * stands for any text"},
    {"--changed-since", "REV", TEXT, AT(matrix.changed_since), OPTIONS_MATRIX,
     "only the cells that differ from this git revision's"},
    {"--reports", "DIR", TEXT, AT(matrix.reports), OPTIONS_MATRIX,
     "where the reports go (default OUT/matrix)"},
    {"--sign-into", "DIR", TEXT, AT(sign_into), OPTIONS_MATRIX,
     "where a pipeline puts the signed copy of --out"},
    {"--promote-to", "DIR", TEXT, AT(promote_to), OPTIONS_MATRIX,
     "where a pipeline's manual job promotes to"},
    {"--older-than", "AGE", TEXT, AT(older_than), OPTIONS_GC,
     "remove what was not used for this long, as in 30d"},
    {"--max-size", "SIZE", TEXT, AT(max_size), OPTIONS_GC,
     "shrink to this size, as in 50G; least recently used first"},
    {"--downloads", NULL, FLAG, AT(downloads), OPTIONS_GC, "remove downloads too"},
    {"--dry-run", NULL, FLAG, AT(dry_run), OPTIONS_DRY_RUN, "only tell what would be removed"},
    {"--out", "DIR", TEXT, AT(publish.out), OPTIONS_REPOSITORY,
     "where repositories go (default dist)"},
    {"--keep", "N", COUNT, AT(publish.keep), OPTIONS_PUBLISH,
     "keep only the releases of the last N publications"},
    {"--previous", "DIR|URL", TEXT, AT(publish.previous), OPTIONS_REPOSITORY,
     "go on from this repository, which was published last"},
    {"--sign", "KEY", TEXT, AT(publish.sign), OPTIONS_PUBLISH,
     "sign packages and metadata with this GnuPG key"},
    {"--passphrase-file", "FILE", TEXT, AT(publish.passphrase_file), OPTIONS_PUBLISH,
     "the key's passphrase is this file's first line"},
    {"--only", "NAME", NAMES, AT(operation.only), OPTIONS_PROMOTE,
     "promote only this package and what it needs"},
    {"--at", "[VARIANT=]N", NAMES, AT(operation.at), OPTIONS_PROMOTE,
     "take this publication of FROM (default: the last)"},
    {"--keep", "N", COUNT, AT(operation.keep), OPTIONS_PRUNE, "keep the last N publications"},
    {"--older-than", "AGE", TEXT, AT(older_than), OPTIONS_PRUNE,
     "keep the publications in use within this time, as in 90d"},
    {"--dry-run", NULL, FLAG, AT(operation.dry_run), OPTIONS_PROMOTE | OPTIONS_PRUNE,
     "only tell what would change"},
    {"--key", "KEY", TEXT, AT(operation.key), OPTIONS_KEY, "the GnuPG key to sign with"},
    {"--passphrase-file", "FILE", TEXT, AT(operation.passphrase_file), OPTIONS_KEY,
     "the key's passphrase is this file's first line"},
    {"--format", "text|markdown", CHOICE, AT(format), OPTIONS_DIFF, "how to show the changes"},
    {"--repository", "DIR|URL", LIST, AT(repositories), OPTIONS_CHECK,
     "another repository that every node class has enabled"},
    {"--provider", "RPM|NAME=PREFIX", LIST, AT(providers), OPTIONS_CHECK,
     "real binaries to test the ranges against"},
    {"--drop", "RPM", NAMES, AT(publish.drop), OPTIONS_PUBLISH,
     "take a package out of the repository"},
    {"--root", "IMAGE", TEXT, AT(test.image), OPTIONS_TEST,
     "a node's root folder or tarball, in place of the build root"},
    {"--test", "NAME", NAMES, AT(test.names), OPTIONS_TEST,
     "only this test; * stands for any text"},
    {"--name", "NAME", TEXT, AT(name), OPTIONS_NEW,
     "the package's name (default: from the spec file, or the archive's name)"},
    {"--with", "OPTION", NAMES, AT(request.with), OPTIONS_NEW,
     "read the spec file as rpmbuild --with does"},
    {"--without", "OPTION", NAMES, AT(request.without), OPTIONS_NEW,
     "read the spec file as rpmbuild --without does"},
    {"--no-spec", NULL, FLAG, AT(no_spec), OPTIONS_NEW, "ignore a spec file in the archive"},
    {"--file", "TARBALL", TEXT, AT(archive), OPTIONS_BUMP,
     "take the release from this file or URL, in place of upstream's"},
    {"--format", "tree|json|dot", CHOICE, AT(format), OPTIONS_FORMAT, "how to show the graph"},
    {"--json", NULL, FLAG, AT(json), OPTIONS_JSON, "report as JSON"},
    {"--verbose", NULL, FLAG, AT(run.verbose), ~0U, "also show the builds' output as it comes"},
    {"--quiet", NULL, FLAG, AT(quiet), ~0U, "show no progress; only results, warnings and errors"},
    {"--help", NULL, FLAG, AT(help), ~0U, "show this"},
};

static bool store(struct arena *arena, const struct option *option, const char *value,
                  struct options *options, struct error *error)
{
    void *field = (char *)options + option->offset;
    if (option->kind == FLAG) {
        *(bool *)field = true;
        return !value || error_set(error, ERROR_INPUT, "%s takes no value", option->name);
    }
    if (!value || !*value)
        return error_set(error, ERROR_INPUT, "%s needs a value: %s %s", option->name, option->name,
                         option->value);
    if (option->kind == COUNT) {
        char *end;
        long count = strtol(value, &end, 10);
        *(int *)field = (int)count;
        long most = text_equal(option->name, "-j") ? MOST_JOBS : LARGEST_COUNT;
        return (!*end && count >= 1 && count <= most) ||
               error_set(error, ERROR_INPUT, "%s takes a number from 1 to %ld, not '%s'",
                         option->name, most, value);
    }
    if (option->kind == CHOICE && !strings_have(text_split(arena, option->value, "|"), value))
        return error_set(error, ERROR_INPUT, "%s takes %s, not '%s'", option->name,
                         text_replace(arena, option->value, "|", " or "), value);
    if (option->kind == LIST)
        PUSH(arena, *(strings *)field, value);
    else if (option->kind == NAMES)
        strings_add_all(arena, field, text_split(arena, value, ", "));
    else
        *(const char **)field = value;
    return true;
}

static const struct option *find(struct arena *arena, const char *command, unsigned groups,
                                 const char *name, struct error *error)
{
    strings known = {0};
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
        bool allowed = option->group == ~0U || (option->group & groups);
        if (allowed && text_equal(option->name, name))
            return option;
        if (allowed)
            PUSH(arena, known, option->name);
    }
    const char *hint = text_did_you_mean(arena, name, known);
    error_set(error, ERROR_INPUT, "%s has no option %s%s", command, name,
              *hint ? hint : text_format(arena, "; see `hpcbuild %s --help`", command));
    return NULL;
}

// Rewrites -h and -jN, the only short options. Any other "-word" can then mean a feature that is
// off.
static const char *spelt_out(struct arena *arena, const char *argument)
{
    if (text_equal(argument, "-h"))
        return "--help";
    if (text_starts(argument, "-j") && isdigit((unsigned char)argument[2]))
        return text_format(arena, "-j=%s", argument + 2);
    return argument;
}

static void add_word(struct arena *arena, strings *words, const char *word)
{
    if (words->count && *word && (isdigit((unsigned char)*word) || strchr("+-<>=!|~@", *word)))
        words->items[words->count - 1] =
            text_format(arena, "%s %s", words->items[words->count - 1], word);
    else
        PUSH(arena, *words, word);
}

bool options_parse(struct arena *arena, const char *command, unsigned groups, strings arguments,
                   struct options *options, struct error *error)
{
    for (size_t i = 0; i < arguments.count; i++) {
        if ((groups & OPTIONS_SHELL) && text_equal(arguments.items[i], "--")) {
            while (++i < arguments.count)
                PUSH(arena, options->shell.command, arguments.items[i]);
            return options->shell.command.count ||
                   error_set(error, ERROR_INPUT, "write a command after --");
        }
        const char *argument = spelt_out(arena, arguments.items[i]);
        const char *name = text_slice(arena, argument, strcspn(argument, "=")),
                   *value = strchr(argument, '=');
        if (!text_starts(name, "--") && !text_equal(name, "-j") &&
            (*name != '-' || options->words.count)) {
            add_word(arena, &options->words, argument);
            PUSH(arena, options->paths, argument);
            continue;
        }
        const struct option *option = find(arena, command, groups, name, error);
        if (!option)
            return false;
        if (value)
            value++;
        else if (option->kind != FLAG && i + 1 < arguments.count &&
                 !text_starts(arguments.items[i + 1], "--"))
            value = arguments.items[++i];
        if (!store(arena, option, value, options, error))
            return false;
    }
    return true;
}

const char *options_help(struct arena *arena, unsigned groups)
{
    struct buffer help = {.arena = arena};
    for (const struct option *option = table; option < table + COUNT_OF(table); option++)
        if (option->group == ~0U || (option->group & groups))
            buffer_add(
                &help, "  %-27s  %s\n",
                text_format(arena, "%s %s", option->name, option->value ? option->value : ""),
                option->help);
    return buffer_text(&help);
}

strings options_arguments(struct arena *arena, const struct options *options, const char *names)
{
    strings arguments = {0}, wanted = text_split(arena, names, " ");
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
        const void *field = (const char *)options + option->offset;
        if (!strings_have(wanted, option->name))
            continue;
        if (option->kind == LIST || option->kind == NAMES) {
            FOR_EACH (value, *(const strings *)field)
                STRINGS_ADD(arena, &arguments, option->name, *value);
        } else if (option->kind == FLAG) {
            if (*(const bool *)field)
                PUSH(arena, arguments, option->name);
        } else if (option->kind == COUNT) {
            if (*(const int *)field)
                STRINGS_ADD(arena, &arguments, option->name,
                            text_format(arena, "%d", *(const int *)field));
        } else if (*(const char *const *)field) {
            STRINGS_ADD(arena, &arguments, option->name, *(const char *const *)field);
        }
    }
    return arguments;
}

struct unit {
    const char *spellings;
    double factor;
};

static const struct unit ages[] = {
    {"s", 1}, {"min", 60}, {"h hour hours", 3600}, {"d day days", 86400}, {"w week weeks", 604800},
    {0}};
static const struct unit sizes[] = {{"b", 1},
                                    {"k kb kib", 0x1p10},
                                    {"m mb mib", 0x1p20},
                                    {"g gb gib", 0x1p30},
                                    {"t tb tib", 0x1p40},
                                    {0}};

// Reads a number with a unit. The amount is -1 if `text` is NULL. Only 0 may have no unit.
static bool read_amount(struct arena *arena, const char *text, const struct unit *units,
                        double *amount)
{
    char *end;
    *amount = text ? strtod(text, &end) : -1;
    if (!text)
        return true;
    if (!isdigit((unsigned char)*text))
        return false;
    char *name = text_trim(arena, end);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (; units->spellings; units++) {
        if (strings_have(text_split(arena, units->spellings, " "), name)) {
            *amount *= units->factor;
            return true;
        }
    }
    return !*name && *amount == 0;
}

bool options_read_age(struct arena *arena, const char *text, double *seconds, struct error *error)
{
    return read_amount(arena, text, ages, seconds) ||
           error_set(error, ERROR_INPUT,
                     "--older-than takes a number with s, min, h, d or w, as in 30d, not '%s'",
                     text);
}

bool options_read_size(struct arena *arena, const char *text, double *bytes, struct error *error)
{
    return read_amount(arena, text, sizes, bytes) ||
           error_set(error, ERROR_INPUT,
                     "--max-size takes a number with K, M, G or T, as in 50G, not '%s'", text);
}
