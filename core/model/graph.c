#include "model/graph.h"

#include "util/path.h"

enum { MOST_INTERVALS_SHOWN = 3 };

struct node *graph_find(const struct graph *graph, const char *id)
{
    FOR_EACH (node, graph->nodes)
        if (text_equal((*node)->id, id))
            return *node;
    return NULL;
}

node_list graph_find_named(struct arena *arena, const struct graph *graph, const char *name)
{
    node_list found = {0};
    FOR_EACH (node, graph->nodes)
        if (!(*node)->identity.build_only && identity_is_named(&(*node)->identity, name))
            PUSH(arena, found, *node);
    return found;
}

struct node *graph_find_spec(const struct graph *graph, const struct spec *spec)
{
    FOR_EACH (node, graph->nodes)
        if (!(*node)->identity.build_only && identity_matches(&(*node)->identity, spec))
            return *node;
    return NULL;
}

bool node_is_unbound(const struct node *node)
{
    return node->external && !node->external->version;
}

const char *node_version_text(struct arena *arena, const struct node *node)
{
    version_range range = node->range;
    if (!node_is_unbound(node))
        return node->version;
    if (range.count <= MOST_INTERVALS_SHOWN)
        return range_text(arena, range);
    version_range hull =
        range_between(arena, range.items[0].from, range.items[range.count - 1].below);
    return text_format(arena, "%s, but for %zu gaps", range_text(arena, hull), range.count - 1);
}

const char *node_text(struct arena *arena, const struct node *node)
{
    strings words = {0};
    STRINGS_ADD(arena, &words, node->id, node_version_text(arena, node));
    FOR_EACH (feature, node->features)
        if (feature->on)
            PUSH(arena, words, text_format(arena, "+%s", feature->name));
    return strings_join(arena, words, " ");
}

const char *node_release_warning(const struct node *node)
{
    const struct release *release = node->release;
    if (!release && !node_is_unbound(node))
        release = recipe_release(node->recipe, node->version);
    return release ? release->advisory : NULL;
}

bool node_uses_fortran(const struct node *node)
{
    FOR_EACH (need, node->recipe->system)
        if (text_equal(need->name, FORTRAN_NEED) && node_matches(node, &need->when))
            return true;
    return false;
}

const char *node_libdir(const struct node *node)
{
    return path_name(node->layout.lib);
}

const char *node_recipe_path(struct arena *arena, const struct node *node, const char *path)
{
    const char *rest = path_below(path, node_libdir(node));
    return rest ? text_format(arena, "lib%s%s", *rest ? "/" : "", rest) : path;
}

static bool compiler_matches(const struct node *node, const struct spec *spec)
{
    return !spec->compiler_test ||
           (!node->external && spec_compiler_fit(spec, node->compiler) == COMPILER_FITS);
}

bool node_matches(const struct node *node, const struct spec *spec)
{
    return identity_matches(&node->identity, spec) && range_contains(spec->range, node->version) &&
           spec_fits_features(spec, node->features) && spec_fits_target(spec, node->target) &&
           compiler_matches(node, spec);
}

const struct node *node_as_compiled(const struct node *node)
{
    return node->built_against ? node->built_against : node;
}

const struct node *node_as_compiled_by(const struct node *dependent, const struct node *node)
{
    return node_as_compiled(dependent->in_base ? node->in_base : node);
}

bool edge_has_kind(const struct edge *edge, enum edge_kind kind)
{
    FOR_EACH (rule, edge->rules)
        if ((*rule)->kind == kind)
            return true;
    return false;
}

static bool edge_is_library(const struct edge *edge)
{
    return edge_has_kind(edge, EDGE_LINK) || edge_has_kind(edge, EDGE_DLOPEN);
}

bool edge_at_run_time(const struct edge *edge)
{
    return edge_is_library(edge) || edge_has_kind(edge, EDGE_RUN);
}

static bool nodes_have(node_list nodes, const struct node *node)
{
    FOR_EACH (each, nodes)
        if (*each == node)
            return true;
    return false;
}

// A breadth-first walk. `first` selects which of the node's own edges to follow, and NULL follows
// them all. `further` selects among the edges of the nodes that are reached.
static node_list reach(struct arena *arena, const struct node *node,
                       bool (*first)(const struct edge *), bool (*further)(const struct edge *))
{
    AUTO_ARENA struct arena *scratch = arena_new();
    node_list found = {0};
    node_list by_index = {0}; // the nodes of `found`
    for (size_t next = 0; next <= found.count; next++) {
        const struct node *from = next ? found.items[next - 1] : node;
        bool (*follows)(const struct edge *) = next ? further : first;
        FOR_EACH (edge, from->edges) {
            if ((follows && !follows(edge)) || (next && edge->each))
                continue;
            while (by_index.count <= edge->node->index)
                PUSH(scratch, by_index, NULL);
            // Until base_merge has run, a node of the base may have the same index as another.
            const struct node *known = by_index.items[edge->node->index];
            if (!known || (known != edge->node && !nodes_have(found, edge->node)))
                PUSH(arena, found, edge->node);
            by_index.items[edge->node->index] = edge->node;
        }
    }
    return found;
}

node_list node_closure(struct arena *arena, const struct node *node)
{
    return reach(arena, node, NULL, edge_at_run_time);
}

node_list node_libraries(struct arena *arena, const struct node *node)
{
    return reach(arena, node, edge_is_library, edge_is_library);
}

static bool edge_stays_in_process(const struct edge *edge)
{
    return edge_is_library(edge) && !edge->each;
}

node_list node_process(struct arena *arena, const struct node *node)
{
    return reach(arena, node, edge_stays_in_process, edge_is_library);
}

strings node_drivers(struct arena *arena, const struct node *node)
{
    strings drivers = {0};
    strings_add_all(arena, &drivers, node->recipe->drivers);
    node_list closure = node_closure(arena, node);
    FOR_EACH (dependency, closure)
        strings_add_all(arena, &drivers, (*dependency)->recipe->drivers);
    return drivers;
}
