// Each symbol that a file needs is defined by its libraries, by what it opens, or by its hosts.
#include "audit/checks.h"
#include "model/placeholder.h"
#include "util/path.h"

enum { SYMBOLS_SHOWN = 5 };

// One `plugins` word, with what its hosts load.
struct hosting {
    const struct plugins *plugins;
    VECTOR(struct closure) hosts;
    struct closure all; // their files, each once
    strings unmatched;  // patterns that name no host
};
typedef VECTOR(struct hosting) hosting_list;

static void add_host(struct arena *arena, struct hosting *hosting, struct closure host)
{
    PUSH(arena, hosting->hosts, host);
    FOR_EACH (file, host.files) {
        bool known = false;
        FOR_EACH (other, hosting->all.files)
            known |= (*other)->file == (*file)->file;
        if (!known)
            PUSH(arena, hosting->all.files, *file);
    }
}

static void find_hosts(struct subject *subject, struct hosting *hosting, const char *pattern)
{
    size_t before = hosting->hosts.count;
    struct closure foreign = {0};
    if (loader_load(subject->arena, subject->loader, &foreign, pattern))
        add_host(subject->arena, hosting, foreign);
    FOR_EACH (file, subject->files)
        if (file->loaded && own_file_matches(file, (strings){.items = &pattern, .count = 1}))
            add_host(subject->arena, hosting, file->closure);
    if (hosting->hosts.count == before)
        PUSH(subject->arena, hosting->unmatched, pattern);
}

static bool find_hostings(struct subject *subject, hosting_list *hostings, struct error *error)
{
    FOR_EACH (plugins, subject->node->recipe->plugins) {
        if (!node_matches(subject->node, &plugins->when))
            continue;
        struct hosting hosting = {.plugins = plugins};
        FOR_EACH (host, plugins->hosts) {
            const char *pattern =
                placeholders_expand(subject->arena, subject->node, *host, plugins->origin, error);
            if (!pattern)
                return false;
            find_hosts(subject, &hosting, pattern);
        }
        PUSH(subject->arena, *hostings, hosting);
    }
    return true;
}

static bool load_stub(struct subject *subject, struct closure *stubs, const char *soname)
{
    struct arena *arena = subject->arena;
    FOR_EACH (package, subject->packages) {
        const char *folder = package->node->layout.stubs;
        if (folder &&
            loader_load(arena, subject->loader, stubs,
                        text_format(arena, "%s/%s.so", folder, library_stem(arena, soname))))
            return true;
    }
    return false;
}

// False if a library is missing with no stub to stand in, since it may define anything.
static bool load_stubs(struct subject *subject, const struct own_file *file, struct closure *stubs)
{
    FOR_EACH (link, file->closure.links)
        if (!link->to &&
            !(subject_is_driver(subject, link->name) && load_stub(subject, stubs, link->name)))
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
                                    const struct hosting *hosting)
{
    elf_symbols fewest = symbols;
    FOR_EACH (host, hosting->hosts) {
        elf_symbols rest = not_in(arena, symbols, host);
        if (rest.count < fewest.count)
            fewest = rest;
    }
    return fewest;
}

// The graph's packages that the file links directly, as "NAME VERSION".
static strings linked_packages(struct subject *subject, const struct own_file *file)
{
    strings packages = {0};
    FOR_EACH (link, file->closure.links) {
        const struct package *owner =
            link->to && link->from == file->loaded ? subject_owner(subject, link->to->file) : NULL;
        if (owner && owner != subject->packages.items)
            strings_add_once(subject->arena, &packages, package_text(subject->arena, owner));
    }
    return packages;
}

// A program, if one defines it.
static const struct own_file *own_definer(const struct subject *subject, const char *name)
{
    const struct own_file *found = NULL;
    FOR_EACH (file, subject->files)
        if (file->loaded && elf_file_defines(file->loaded->elf, name, NULL) &&
            (!found || (file->loaded->elf->program && !found->loaded->elf->program)))
            found = file;
    return found;
}

static const char *advice(struct subject *subject, const struct own_file *file,
                          const struct hosting *hosting, const struct elf_symbol *symbol)
{
    struct arena *arena = subject->arena;
    if (hosting && hosting->unmatched.count)
        return text_format(arena, "correct the hosts at %s: no ELF file matches %s",
                           origin_text(arena, hosting->plugins->origin),
                           strings_join(arena, hosting->unmatched, ", "));
    const struct own_file *definer = own_definer(subject, symbol->name);
    if (definer)
        return text_format(arena,
                           "if %s loads this file, say so: plugins \"FILES\" { hosts = \"%s\" }%s",
                           definer->path, definer->path,
                           definer->loaded->elf->program ? "" : "; if not, link that library");
    strings packages = linked_packages(subject, file);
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
    struct arena *arena = report->subject->arena;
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

static void report_symbols(struct subject *subject, struct report *report,
                           const struct own_file *file, const struct hosting *hosting,
                           elf_symbols missing, bool spread)
{
    struct arena *arena = subject->arena;
    const struct elf_symbol *first = NULL;
    strings names = unwaived(report, file, missing, &first);
    if (!first)
        return;
    const char *list = report_list(arena, names, SYMBOLS_SHOWN);
    struct finding finding = {FINDING_MISSING_SYMBOL, file, first->name, NULL, NULL};
    if (spread) {
        finding.cause = text_format(
            arena, "linked with -z now, but no one host has every symbol; the best lacks %s", list);
        finding.next_step = "link it lazily: flags { ldflags = \"-Wl,-z,lazy\" }";
    } else {
        finding.cause =
            text_format(arena, "no library%s defines %s", hosting ? " or host" : "", list);
        finding.next_step = advice(subject, file, hosting, first);
    }
    report_add(report, finding);
}

static void check_file(struct subject *subject, struct report *report, hosting_list hostings,
                       const struct own_file *file)
{
    struct arena *arena = subject->arena;
    struct closure stubs = {0};
    if (!load_stubs(subject, file, &stubs))
        return;
    elf_symbols missing =
        not_in(arena, closure_unresolved(arena, &file->closure, file->loaded), &stubs);
    elf_symbols missing_at_once = missing;
    const struct hosting *last = NULL;
    FOR_EACH (hosting, hostings) {
        if (!own_file_matches(file, hosting->plugins->files))
            continue;
        last = hosting;
        missing = not_in(arena, missing, &hosting->all);
        if (file->loaded->elf->bind_now)
            missing_at_once = not_in_best_host(arena, missing_at_once, hosting);
        check_generations(subject, report, file, &hosting->all);
    }
    bool spread = !missing.count && file->loaded->elf->bind_now;
    report_symbols(subject, report, file, last, spread ? missing_at_once : missing, spread);
}

bool check_symbols(struct subject *subject, struct report *report, struct error *error)
{
    hosting_list hostings = {0};
    if (!find_hostings(subject, &hostings, error))
        return false;
    FOR_EACH (file, subject->files)
        if (file->loaded)
            check_file(subject, report, hostings, file);
    return true;
}
