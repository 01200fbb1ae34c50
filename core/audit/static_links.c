#include "audit/static_links.h"

#include "elf/elf_file.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

// What a dependency offers to the linker.
struct offer {
    struct map archived; // the symbols of its static libraries
    strings shared;      // the file names of its shared libraries
    bool has_headers;
};

static tree_entries files_of(struct arena *arena, const struct build *build)
{
    AUTO_ERROR struct error no_prefix = {0};
    tree_entries entries = {0};
    const char *top = build_prefix_on_host(arena, build);
    tree_list(arena, top, &entries, &no_prefix);
    return entries;
}

static const struct offer *offer_of(struct static_link_cache *cache, const struct build *build)
{
    struct arena *arena = cache->arena;
    struct offer *offer = map_get(&cache->by_key, build->key);
    if (offer)
        return offer;
    offer = NEW(arena, struct offer);
    map_put(arena, &cache->by_key, build->key, offer);
    AUTO_ARENA struct arena *scratch = arena_new();
    tree_entries entries = files_of(scratch, build);
    FOR_EACH (entry, entries) {
        const char *name = path_name(entry->path);
        offer->has_headers |= text_starts(entry->path, "include/");
        if (text_ends(name, ".so") || strstr(name, ".so."))
            PUSH(arena, offer->shared, text_copy(arena, name));
        if (!S_ISREG(entry->status.st_mode) || !text_ends(name, ".a"))
            continue;
        const char *path = path_join(scratch, build_prefix_on_host(scratch, build), entry->path);
        strings symbols = elf_archive_symbols(arena, path);
        FOR_EACH (symbol, symbols)
            map_put(arena, &offer->archived, *symbol, *symbol);
    }
    return offer;
}

static bool links_directly(const struct node *node, const struct node *dependency)
{
    FOR_EACH (edge, node->edges)
        if (edge->node == dependency)
            return edge_has_kind(edge, EDGE_LINK);
    return false;
}

static bool is_linked_by_any(node_list nodes, const struct node *dependency)
{
    FOR_EACH (node, nodes)
        if (links_directly(*node, dependency))
            return true;
    return false;
}

static bool has_machine_code(const struct build *build)
{
    AUTO_ARENA struct arena *arena = arena_new();
    tree_entries entries = files_of(arena, build);
    const char *top = build_prefix_on_host(arena, build);
    FOR_EACH (entry, entries)
        if (S_ISREG(entry->status.st_mode) &&
            (text_ends(entry->path, ".a") ||
             elf_header_is_for(path_join(arena, top, entry->path), build->node->target->arch)))
            return true;
    return false;
}

static bool has_archived_function(const char *path, const struct offer *offer)
{
    AUTO_ARENA struct arena *arena = arena_new();
    strings functions = offer->archived.count ? elf_file_functions(arena, path) : (strings){0};
    FOR_EACH (function, functions)
        if (map_get(&offer->archived, *function) && !text_equal(*function, "main"))
            return true;
    return false;
}

// A stripped file does not name its functions. So a "link" edge also counts as static if the build
// has compiled files and none of them loads the dependency.
static bool takes_code(const struct build *build, const struct offer *offer, bool is_linked)
{
    AUTO_ARENA struct arena *arena = arena_new();
    bool is_compiled = false, loads_it = false;
    tree_entries entries = files_of(arena, build);
    FOR_EACH (entry, entries) {
        AUTO_ARENA struct arena *scratch = arena_new();
        const char *path = path_join(scratch, build_prefix_on_host(scratch, build), entry->path);
        if (!S_ISREG(entry->status.st_mode) || !elf_header_is_for(path, build->node->target->arch))
            continue;
        if (has_archived_function(path, offer))
            return true;
        is_compiled = true;
        const struct elf_file *file = elf_file_read(scratch, path);
        strings needed = file ? file->needed : (strings){0};
        FOR_EACH (soname, needed)
            loads_it |= strings_have(offer->shared, *soname);
    }
    return is_linked && is_compiled && !loads_it;
}

node_list static_links_find(struct static_link_cache *cache, const struct plan *plan,
                            const struct node *node)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    node_list found = {0}, closure = node_closure(scratch, node);
    const struct build *build = plan->builds[node->index];
    FOR_EACH (dependency, closure) {
        if ((*dependency)->external)
            continue;
        const struct offer *offer =
            offer_of(cache, plan->builds[node_as_compiled(*dependency)->index]);
        bool is_linked = links_directly(node, *dependency);
        // A header leaves no trace, and may come through the headers of another dependency.
        bool can_only_be_copied =
            !offer->shared.count && (offer->has_headers || offer->archived.count);
        if ((can_only_be_copied && (is_linked || is_linked_by_any(closure, *dependency)) &&
             has_machine_code(build)) ||
            (offer->archived.count && takes_code(build, offer, is_linked)))
            PUSH(cache->arena, found, *dependency);
    }
    return found;
}
