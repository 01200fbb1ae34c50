// Loads: programs and libraries still find what they take from other packages. The audit has seen
// the packages of one run together, so this rule is about those that were built apart.
#include "repository/file_tree.h"
#include "repository/gate/rules.h"
#include "util/path.h"

#include <string.h>

static const char rebuild_it[] = "rebuild the dependents, after `hpcbuild update [NAME] "
                                 "--rebuild`, or after removing the variant's `build_against`";

typedef VECTOR(const struct elf_details *) elf_list;

struct loads {
    struct gate *gate;
    struct arena *arena;
    struct file_tree before, after;
    struct map exports; // from a pointer to elf_details, printed, to a map of its symbols
};

// A symbol that is imported without a version matches any version.
static void add_exports(struct arena *arena, struct map *symbols, const struct elf_details *elf)
{
    FOR_EACH (symbol, elf->exports) {
        map_put(arena, symbols, *symbol, elf);
        if (strchr(*symbol, '@'))
            map_put(arena, symbols, text_slice(arena, *symbol, strcspn(*symbol, "@")), elf);
    }
}

static const struct map *exports_of(struct loads *loads, const struct elf_details *elf)
{
    const char *key = text_format(loads->arena, "%p", (const void *)elf);
    struct map *symbols = map_get(&loads->exports, key);
    if (!symbols) {
        symbols = NEW(loads->arena, struct map);
        add_exports(loads->arena, symbols, elf);
        map_put(loads->arena, &loads->exports, key, symbols);
    }
    return symbols;
}

// Searches as the dynamic loader does. NULL unless the library is a package's.
static const struct installed_file *find_library(const struct file_tree *tree,
                                                 const struct elf_details *from, const char *soname)
{
    static const char *const system_folders[] = {"/usr/lib64", "/usr/lib"};
    for (size_t i = 0; i < from->runpath.count + COUNT_OF(system_folders); i++) {
        const char *folder = i < from->runpath.count ? from->runpath.items[i]
                                                     : system_folders[i - from->runpath.count];
        const struct installed_file *file =
            file_tree_find(tree, path_join(tree->arena, folder, soname));
        if (file && file->elf)
            return file;
    }
    return NULL;
}

// The file, and the packages' libraries that are loaded with it.
static elf_list loaded_with(const struct file_tree *tree, const struct elf_details *first)
{
    elf_list files = {0};
    struct map by_soname = {0};
    PUSH(tree->arena, files, first);
    for (size_t i = 0; i < files.count; i++) {
        const struct elf_details *from = files.items[i];
        FOR_EACH (soname, from->needed) {
            const struct installed_file *file =
                map_get(&by_soname, *soname) ? NULL : find_library(tree, from, *soname);
            if (!file)
                continue;
            map_put(tree->arena, &by_soname, *soname, file);
            PUSH(tree->arena, files, file->elf);
        }
    }
    return files;
}

typedef VECTOR(const struct map *) symbol_tables;

static symbol_tables tables_of(struct loads *loads, elf_list files)
{
    symbol_tables tables = {0};
    FOR_EACH (file, files)
        PUSH(loads->arena, tables, exports_of(loads, *file));
    return tables;
}

static const struct elf_details *find_definer(symbol_tables tables, const char *symbol)
{
    FOR_EACH (table, tables)
        if (map_get(*table, symbol))
            return map_get(*table, symbol);
    return NULL;
}

// After a move within range, dependents stay even in a run without --only.
static void advise_rebuild(struct gate *gate, const char *provider)
{
    const struct record_entry *before = record_current(gate->request->before, provider);
    const struct record_entry *after = record_current(gate->request->after, provider);
    if (before && after && !text_equal(before->version, after->version))
        strings_add_once(gate->refusal.arena, &gate->refusal.ways_out,
                         "if the provider has moved within its range, also run `hpcbuild update "
                         "[NAME] --rebuild` first");
}

static void refuse_lost(struct loads *loads, const struct record_entry *entry, strings lost,
                        const char *provider, const char *how)
{
    enum { MOST_NAMED = 3 };
    size_t count = lost.count;
    if (!count)
        return;
    lost.count = count < MOST_NAMED ? count : MOST_NAMED;
    const char *more =
        count > MOST_NAMED ? text_format(loads->arena, " and %zu more", count - MOST_NAMED) : "";
    if (strings_have(loads->gate->request->left_out, entry->name))
        advise_rebuild(loads->gate, provider);
    refusal_add_mismatch(&loads->gate->refusal, entry, rebuild_it,
                         "Loads: %s %s takes %s%s from %s, %s", entry->name, entry->version,
                         strings_join(loads->arena, lost, ", "), more, provider, how);
}

static void refuse_one_lost(struct loads *loads, const struct record_entry *entry, const char *what,
                            const struct installed_file *was_in)
{
    strings lost = {.items = &what, .count = 1};
    refuse_lost(loads, entry, lost, was_in->entry->name, "and would no longer find it");
}

// Whatever a file of a kept package found before, it must still find.
static void compare_with_before(struct loads *loads, const struct record_entry *entry,
                                const struct elf_details *elf)
{
    FOR_EACH (folder, elf->runpath) {
        const struct installed_file *found = file_tree_find(&loads->before, *folder);
        if (found && !file_tree_find(&loads->after, *folder))
            refuse_one_lost(loads, entry, text_format(loads->arena, "the folder %s", *folder),
                            found);
    }
    FOR_EACH (soname, elf->needed) {
        const struct installed_file *found = find_library(&loads->before, elf, *soname);
        if (found && !find_library(&loads->after, elf, *soname)) {
            refuse_one_lost(loads, entry, *soname, found);
            return;
        }
    }
    symbol_tables before = tables_of(loads, loaded_with(&loads->before, elf));
    symbol_tables after = tables_of(loads, loaded_with(&loads->after, elf));
    FOR_EACH (symbol, elf->imports) {
        const struct elf_details *definer = find_definer(before, *symbol);
        if (definer && !find_definer(after, *symbol)) {
            refuse_one_lost(loads, entry, *symbol, map_get(&loads->before.files, definer->path));
            return;
        }
    }
}

static strings sonames_out_of_reach(struct loads *loads, const struct record_entry *entry,
                                    const struct record_need *need)
{
    strings lost = {0};
    FOR_EACH (rpm, entry->details->rpms)
        FOR_EACH (elf, rpm->elf_files)
            FOR_EACH (soname, elf->needed)
                if (!find_library(&loads->after, elf, *soname) &&
                    strings_have(need->symbols, *soname))
                    strings_add_once(loads->arena, &lost, *soname);
    return lost;
}

// The provider must have what the package's build saw in it. This also covers a plugin, which
// takes symbols from libraries that it does not load itself.
static void compare_with_build(struct loads *loads, const struct record_entry *entry,
                               const struct record_need *need, const struct record_entry *provider)
{
    struct arena *arena = loads->arena;
    const char *prefix = provider->details->prefix;
    if (need->prefix && prefix && !text_equal(need->prefix, prefix)) {
        refusal_add_mismatch(&loads->gate->refusal, entry, rebuild_it,
                             "Loads: %s %s expects %s in %s, and %s %s is in %s", entry->name,
                             entry->version, provider->name, need->prefix, provider->name,
                             provider->version, prefix);
        return;
    }
    struct map exported = {0};
    FOR_EACH (rpm, provider->details->rpms)
        FOR_EACH (elf, rpm->elf_files) {
            add_exports(arena, &exported, elf);
            if (elf->soname)
                map_put(arena, &exported, elf->soname, elf);
        }
    strings lost =
        gate_is_new(loads->gate, entry) ? sonames_out_of_reach(loads, entry, need) : (strings){0};
    FOR_EACH (symbol, need->symbols)
        if (!map_get(&exported, *symbol))
            strings_add_once(arena, &lost, *symbol);
    refuse_lost(loads, entry, lost, provider->name,
                text_format(arena, "and %s %s lacks %s", provider->name, provider->version,
                            lost.count > 1 ? "them" : "it"));
}

static void check_release(struct loads *loads, const struct record_entry *entry)
{
    struct gate *gate = loads->gate;
    strings published = gate->request->published;
    size_t faults = gate->refusal.faults.count;
    FOR_EACH (need, entry->details->needs) {
        const struct record_entry *provider = record_current(gate->request->after, need->name);
        if (!provider || need->external)
            continue;
        bool audited =
            strings_have(published, entry->name) && strings_have(published, provider->name);
        if (!audited && (gate_is_new(gate, entry) || gate_is_new(gate, provider)))
            compare_with_build(loads, entry, need, provider);
    }
    if (gate_is_new(gate, entry) || gate->refusal.faults.count > faults)
        return;
    FOR_EACH (rpm, entry->details->rpms)
        FOR_EACH (elf, rpm->elf_files)
            compare_with_before(loads, entry, elf);
}

void rule_loads(struct gate *gate)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct loads loads = {.gate = gate,
                          .arena = arena,
                          .before = file_tree_of(arena, gate->request->before),
                          .after = file_tree_of(arena, gate->request->after)};
    FOR_EACH (entry, gate->request->after->packages)
        if (entry->current)
            check_release(&loads, entry);
}
