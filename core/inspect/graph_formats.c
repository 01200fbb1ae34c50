#include "inspect/graph_formats.h"

#include "inspect/advisories.h"
#include "model/advisory.h"
#include "util/json.h"

#include <string.h>

// Indenting stops at this depth. Otherwise a long chain of dependencies would print mostly spaces.
enum { DEEPEST_INDENT = 32 };

static json_t *node_json(struct arena *arena, const struct node *node)
{
    json_t *features = json_object(), *depends = json_array();
    FOR_EACH (feature, node->features)
        json_object_set_new(features, feature->name, json_boolean(feature->on));
    FOR_EACH (edge, node->edges)
        json_array_append_new(depends, json_string(edge->node->id));
    bool unbound = node_is_unbound(node);
    json_t *object = json_pack(
        "{ss ss ss? so sb so ss? ss? sb so}", "id", node->id, "name", node->recipe->name, "version",
        unbound ? NULL : node->version, "features", features, "external", node->external != NULL,
        "depends", depends, "rpm_name",
        node->rpm_name && strchr(node->rpm_name, '{') ? NULL : node->rpm_name, "prefix",
        node->layout.prefix, "root", node->root, "flavour", json_strings(node->identity.flavour));
    json_object_set_new(object, "slot", json_pack("s?", node->identity.slot));
    json_object_set_new(object, "compiler", json_pack("s?", node->identity.compiler));
    json_set_text(object, "variant", node->identity.variant);
    json_set_text(object, "range", unbound ? range_text(arena, node->range) : NULL);
    json_set_text(object, "build_against", node->built_against ? node->built_against->id : NULL);
    json_set_text(object, "advisory", node_release_warning(node));
    if (node->advisories.count)
        json_object_set_new(object, "advisories", node_advisories_json(arena, node));
    json_set_text(object, "why_not_newest", node->why_not_newest);
    return object;
}

json_t *graph_as_json(struct arena *arena, const struct graph *graph, strings folders)
{
    json_t *report = json_object(), *packages = json_array();
    FOR_EACH (node, graph->nodes)
        json_array_append_new(packages, node_json(arena, *node));
    json_set_text(report, "variant", graph->request->variant);
    json_set_text(report, "base", graph->request->builds_on);
    json_object_set_new(report, "recipes", json_strings(folders));
    json_object_set_new(report, "packages", packages);
    return report;
}

// Names the kinds of an edge, such as "dlopen". The text is empty for an edge that links.
static const char *kinds_text(struct arena *arena, const struct edge *edge)
{
    strings kinds = {0};
    if (!edge_has_kind(edge, EDGE_LINK))
        FOR_EACH (rule, edge->rules)
            strings_add_once(arena, &kinds, edge_kind_name((*rule)->kind));
    if (edge->each)
        PUSH(arena, kinds, "each");
    return strings_join(arena, kinds, ", ");
}

const char *graph_as_dot(struct arena *arena, const struct graph *graph)
{
    struct buffer text = {.arena = arena}, *out = &text;
    buffer_add(out, "digraph \"%s\" {\n  node [shape=box];\n", graph->request->variant);
    FOR_EACH (node, graph->nodes) {
        buffer_add(out, "  \"%s\" [label=\"%s\"%s];\n", (*node)->id, node_text(arena, *node),
                   (*node)->external ? ", style=dashed" : "");
        FOR_EACH (edge, (*node)->edges) {
            const char *kinds = kinds_text(arena, edge);
            buffer_add(out, "  \"%s\" -> \"%s\"%s;\n", (*node)->id, edge->node->id,
                       *kinds ? text_format(arena, " [label=\"%s\"]", kinds) : "");
        }
    }
    buffer_add(out, "}\n");
    return buffer_text(out);
}

static void add_details(struct buffer *out, const struct node *node)
{
    if (node->external && node->layout.prefix)
        buffer_add(out, "  (external, in %s)", node->layout.prefix);
    else if (node->external)
        buffer_add(out, "  (external%s)", node_is_unbound(node) ? ", unbound" : "");
    else if (node->identity.flavour.count)
        buffer_add(out, "  (as %s)", node->rpm_name);
    if (node->in_base)
        buffer_add(out, "  (from %s)", node->identity.variant);
    if (node->built_against)
        buffer_add(out, "  (dependents build against %s)", node->built_against->version);
}

struct branch {
    const struct edge *edge;
    int depth;
};

// A node's own dependencies are shown only where it first appears.
static void add_root(struct buffer *out, struct node *root, bool *shown)
{
    struct arena *arena = out->arena;
    VECTOR(struct branch) stack = {0};
    const struct edge top = {.node = root};
    PUSH(arena, stack, {&top, 0});
    while (stack.count) {
        struct branch branch = stack.items[--stack.count];
        const struct node *node = branch.edge->node;
        const char *kinds = kinds_text(arena, branch.edge);
        buffer_add(out, "%*s%s", 2 * branch.depth, "", node_text(arena, node));
        if (*kinds)
            buffer_add(out, "  [%s]", kinds);
        if (shown[node->index]) {
            buffer_add(out, "%s\n", node->edges.count ? "  (see above)" : "");
            continue;
        }
        shown[node->index] = true;
        add_details(out, node);
        buffer_add(out, "\n");
        for (size_t i = node->edges.count; i-- > 0;)
            PUSH(arena, stack,
                 {&node->edges.items[i], branch.depth + (branch.depth < DEEPEST_INDENT)});
    }
}

const char *graph_as_tree(struct arena *arena, const struct graph *graph, strings folders)
{
    struct buffer text = {.arena = arena}, *out = &text;
    node_list nodes = graph->nodes;
    bool *shown = NEW_ARRAY(arena, bool, nodes.count),
         *listed = NEW_ARRAY(arena, bool, nodes.count);
    FOR_EACH (requested, graph->request->roots) {
        struct node *root = graph_find(graph, spec_id(arena, &requested->spec));
        if (!listed[root->index])
            add_root(out, root, shown);
        listed[root->index] = true;
    }
    FOR_EACH (node, nodes)
        if ((*node)->in_base && (*node)->in_base->root && !shown[(*node)->index])
            add_root(out, *node, shown);
    buffer_add(out, "\n");
    for (size_t i = nodes.count; i-- > 0;)
        if (nodes.items[i]->why_not_newest)
            buffer_add(out, "%s is %s, %s\n", nodes.items[i]->id, nodes.items[i]->version,
                       nodes.items[i]->why_not_newest);
    FOR_EACH (node, nodes) {
        strings warnings = advisory_warnings(arena, *node);
        FOR_EACH (warning, warnings)
            buffer_add(out, "advisory: %s\n", *warning);
    }
    buffer_add(out, "recipe folders: %s (bundled)\n", strings_join(arena, folders, ", "));
    return buffer_text(out);
}
