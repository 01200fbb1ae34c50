// Checks that each symbol which a file needs is defined: by the file's libraries, by what the file
// opens, or, for a plugin, by a program that loads it.
#include "audit/checks.h"
#include "elf/generations.h"
#include "model/language_module.h"
#include "model/placeholder.h"
#include "util/path.h"

enum { SYMBOLS_SHOWN = 5 };

// One `plugins` declaration, with the closure of each program or library that loads those plugins.
struct plugin_set {
    const struct audit_rule *plugins;
    VECTOR(struct closure) hosts;
    struct closure all; // the files of all the hosts' closures, each once
    strings unmatched;  // patterns that name no host
};
typedef VECTOR(struct plugin_set) plugin_set_list;

static void add_host(struct arena *arena, struct plugin_set *plugin_set, struct closure host)
{
    PUSH(arena, plugin_set->hosts, host);
    FOR_EACH (file, host.files) {
        bool known = false;
        FOR_EACH (other, plugin_set->all.files)
            known |= (*other)->file == (*file)->file;
        if (!known)
            PUSH(arena, plugin_set->all.files, *file);
    }
}

static void find_hosts(struct installation *installation, struct plugin_set *plugin_set,
                       const char *pattern)
{
    size_t before = plugin_set->hosts.count;
    struct closure foreign = {0};
    if (loader_load(installation->arena, installation->loader, &foreign, pattern))
        add_host(installation->arena, plugin_set, foreign);
    FOR_EACH (file, installation->files)
        if (file->loaded && own_file_matches(file, (strings){.items = &pattern, .count = 1}))
            add_host(installation->arena, plugin_set, file->closure);
    if (plugin_set->hosts.count == before)
        PUSH(installation->arena, plugin_set->unmatched, pattern);
}

static bool find_plugin_sets(struct installation *installation, plugin_set_list *plugin_sets,
                             struct error *error)
{
    FOR_EACH (plugins, installation->rules->of[RULE_PLUGINS]) {
        struct plugin_set plugin_set = {.plugins = plugins};
        FOR_EACH (host, plugins->names) {
            const char *pattern = placeholders_expand(installation->arena, installation->node,
                                                      *host, plugins->origin, error);
            if (!pattern)
                return false;
            find_hosts(installation, &plugin_set, pattern);
        }
        PUSH(installation->arena, *plugin_sets, plugin_set);
    }
    return true;
}

static bool load_stub(struct installation *installation, struct closure *stubs, const char *soname)
{
    struct arena *arena = installation->arena;
    FOR_EACH (package, installation->packages) {
        const char *folder = package->node->layout.stubs;
        if (folder &&
            loader_load(arena, installation->loader, stubs,
                        text_format(arena, "%s/%s.so", folder, library_stem(arena, soname))))
            return true;
    }
    return false;
}

// Loads a stub for each missing driver library. False if some missing library has no stub: that
// library might define any symbol, so the file's symbols cannot be checked.
static bool load_stubs(struct installation *installation, const struct own_file *file,
                       struct closure *stubs)
{
    FOR_EACH (link, file->closure.links)
        if (!link->to && !(installation_is_driver(installation, link->name) &&
                           load_stub(installation, stubs, link->name)))
            return false;
    return true;
}

static elf_symbols not_in(struct arena *arena, elf_symbols symbols, const struct closure *closure)
{
    elf_symbols rest = {0};
    FOR_EACH (symbol, symbols)
        if (!closure_definer(closure, symbol->name, symbol->version))
            PUSH(arena, rest, *symbol);
    return rest;
}

static elf_symbols not_in_best_host(struct arena *arena, elf_symbols symbols,
                                    const struct plugin_set *plugin_set)
{
    elf_symbols fewest = symbols;
    FOR_EACH (host, plugin_set->hosts) {
        elf_symbols rest = not_in(arena, symbols, host);
        if (rest.count < fewest.count)
            fewest = rest;
    }
    return fewest;
}

// The graph's packages that the file links directly, as "NAME VERSION".
static strings linked_packages(struct installation *installation, const struct own_file *file)
{
    strings packages = {0};
    FOR_EACH (link, file->closure.links) {
        const struct visible_package *owner = link->to && link->from == file->loaded
                                                  ? installation_owner(installation, link->to->file)
                                                  : NULL;
        if (owner && owner != installation->packages.items)
            strings_add_once(installation->arena, &packages,
                             visible_package_text(installation->arena, owner));
    }
    return packages;
}

// The package's own file that defines a symbol, or NULL. A program is preferred to a library.
static const struct own_file *own_definer(const struct installation *installation, const char *name)
{
    const struct own_file *found = NULL;
    FOR_EACH (file, installation->files)
        if (file->loaded && elf_file_defines(file->loaded->elf, name, NULL) &&
            (!found || (file->loaded->elf->program && !found->loaded->elf->program)))
            found = file;
    return found;
}

static const char *advice(struct installation *installation, const struct own_file *file,
                          const struct plugin_set *plugin_set, const struct elf_symbol *symbol)
{
    struct arena *arena = installation->arena;
    if (plugin_set && plugin_set->unmatched.count)
        return text_format(arena, "correct the hosts at %s: no ELF file matches %s",
                           origin_text(arena, plugin_set->plugins->origin),
                           strings_join(arena, plugin_set->unmatched, ", "));
    const struct own_file *definer = own_definer(installation, symbol->name);
    if (definer)
        return text_format(arena,
                           "if %s loads this file, say so: plugins \"FILES\" { hosts = \"%s\" }%s",
                           definer->path, definer->path,
                           definer->loaded->elf->program ? "" : "; if not, link that library");
    strings packages = linked_packages(installation, file);
    if (packages.count)
        return text_format(arena,
                           "it links %s; use a release that has the symbol, and put that range in "
                           "the recipe's `depends`",
                           strings_join(arena, packages, ", "));
    return "link the library that defines it, or name the program that does with `plugins`";
}

static strings unwaived(const struct report *report, const struct own_file *file,
                        elf_symbols symbols, const struct elf_symbol **first)
{
    struct arena *arena = report->installation->arena;
    strings names = {0};
    FOR_EACH (symbol, symbols) {
        if (report_waives(report, FINDING_MISSING_SYMBOL, file, symbol->name) ||
            report_waives(report, FINDING_MISSING_SYMBOL, file, symbol->version))
            continue;
        if (!names.count)
            *first = symbol;
        PUSH(arena, names, elf_symbol_text(arena, symbol));
    }
    strings_sort(&names);
    return names;
}

static void report_symbols(struct installation *installation, struct report *report,
                           const struct own_file *file, const struct plugin_set *plugin_set,
                           elf_symbols missing, bool spread_over_hosts)
{
    struct arena *arena = installation->arena;
    const struct elf_symbol *first = NULL;
    strings names = unwaived(report, file, missing, &first);
    if (!first)
        return;
    const char *list = report_list(arena, names, SYMBOLS_SHOWN);
    struct finding finding = {FINDING_MISSING_SYMBOL, file, first->name, NULL, NULL};
    if (spread_over_hosts) {
        finding.cause = text_format(
            arena, "linked with -z now, but no one host has every symbol; the best lacks %s", list);
        finding.next_step = "link it lazily: unharden \"now\" { because = \"...\" }";
    } else {
        finding.cause =
            text_format(arena, "no library%s defines %s", plugin_set ? " or host" : "", list);
        finding.next_step = advice(installation, file, plugin_set, first);
    }
    report_add(report, finding);
}

// A Python or Perl module takes symbols from its interpreter, which is the stack's or else the
// build root's. The closure is empty for any other file.
static struct closure interpreter_of(struct installation *installation, const struct own_file *file)
{
    struct arena *arena = installation->arena;
    struct language_module module = language_module_of(arena, file->path);
    strings programs = language_module_interpreters(arena, &module), prefixes = {0};
    FOR_EACH (package, installation->packages)
        if (package->node->layout.prefix)
            PUSH(arena, prefixes, package->node->layout.prefix);
    PUSH(arena, prefixes, SYSTEM_PREFIX);
    struct closure closure = {0};
    FOR_EACH (prefix, prefixes)
        FOR_EACH (program, programs)
            if (loader_load(arena, installation->loader, &closure,
                            path_join(arena, *prefix, *program)))
                return closure;
    return closure;
}

static void check_file(struct installation *installation, struct report *report,
                       plugin_set_list plugin_sets, const struct own_file *file)
{
    struct arena *arena = installation->arena;
    struct closure stubs = {0};
    if (!load_stubs(installation, file, &stubs))
        return;
    elf_symbols missing =
        not_in(arena, closure_unresolved(arena, &file->closure, file->loaded), &stubs);
    if (missing.count) {
        struct closure interpreter = interpreter_of(installation, file);
        missing = not_in(arena, missing, &interpreter);
    }
    elf_symbols missing_at_once = missing;
    const struct plugin_set *last = NULL;
    FOR_EACH (plugin_set, plugin_sets) {
        if (!own_file_matches(file, plugin_set->plugins->files))
            continue;
        last = plugin_set;
        missing = not_in(arena, missing, &plugin_set->all);
        if (file->loaded->elf->bind_now)
            missing_at_once = not_in_best_host(arena, missing_at_once, plugin_set);
        check_generations(installation, report, file, &plugin_set->all);
    }
    bool spread_over_hosts = !missing.count && file->loaded->elf->bind_now;
    report_symbols(installation, report, file, last, spread_over_hosts ? missing_at_once : missing,
                   spread_over_hosts);
}

bool check_symbols(struct installation *installation, struct report *report, struct error *error)
{
    plugin_set_list plugin_sets = {0};
    if (!find_plugin_sets(installation, &plugin_sets, error))
        return false;
    FOR_EACH (file, installation->files)
        if (file->loaded)
            check_file(installation, report, plugin_sets, file);
    return true;
}
