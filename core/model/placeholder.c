#include "model/placeholder.h"

#include <string.h>

static const char *folder_of(const struct layout *layout, const char *part)
{
    if (text_equal(part, "prefix"))
        return layout->prefix;
    if (text_equal(part, "include"))
        return layout->include;
    if (text_equal(part, "lib"))
        return layout->lib;
    if (text_equal(part, "stubs"))
        return layout->stubs ? layout->stubs : layout->lib;
    return NULL;
}

// Where placeholders are looked up.
struct scope {
    const struct node *node;
    const struct node *slot; // the dependency that its package's name stands for, or NULL
    struct origin origin;
};

// The nodes that a package's name stands for: the ends of the node's own edges, else the nearest.
static node_list nodes_named(struct arena *arena, const struct scope *scope, const char *name)
{
    node_list found = {0};
    FOR_EACH (edge, scope->node->edges)
        if (text_equal(edge->node->recipe->name, name) && (!found.count || edge->each))
            PUSH(arena, found, edge->node);
    node_list closure = node_closure(arena, scope->node);
    FOR_EACH (dependency, closure)
        if (!found.count && text_equal((*dependency)->recipe->name, name))
            PUSH(arena, found, *dependency);
    return found;
}

static const char *look_up(struct arena *arena, const struct scope *scope, strings parts,
                           struct error *error)
{
    const char *name = parts.items[0], *part = parts.items[1];
    node_list nodes = nodes_named(arena, scope, name);
    if (!nodes.count) {
        origin_error(error, scope->origin,
                     "{%s.%s}: %s %s does not depend on %s here; add a `depends`, or a `when`",
                     name, part, scope->node->id, scope->node->version, name);
        return NULL;
    }
    if (text_equal(part, "prefixes")) {
        strings prefixes = {0};
        FOR_EACH (node, nodes)
            PUSH(arena, prefixes, (*node)->layout.prefix);
        return strings_join(arena, prefixes, ":");
    }
    bool one_slot = scope->slot && text_equal(scope->slot->recipe->name, name);
    const char *folder = folder_of(&(one_slot ? scope->slot : nodes.items[0])->layout, part);
    if (!folder) {
        origin_error(error, scope->origin,
                     "{%s.%s}: after the dot comes prefix, prefixes, include, lib or stubs", name,
                     part);
    } else if (nodes.count > 1 && !one_slot) {
        origin_error(error, scope->origin,
                     "{%s.%s}: %s has an edge to each of %zu slots of %s; write {%s.prefixes}",
                     name, part, scope->node->id, nodes.count, name, name);
        return NULL;
    }
    return folder;
}

const char *placeholders_expand(struct arena *arena, const struct node *node, const char *text,
                                struct origin origin, struct error *error)
{
    return placeholders_expand_for(arena, node, NULL, text, origin, error);
}

const char *placeholders_expand_for(struct arena *arena, const struct node *node,
                                    const struct node *slot, const char *text, struct origin origin,
                                    struct error *error)
{
    struct scope scope = {node, slot, origin};
    struct buffer out = {.arena = arena};
    for (const char *at = text; *at; at++) {
        const char *end =
            *at == '{' && (at == text || at[-1] != '$') ? strpbrk(at + 1, "{}") : NULL;
        strings parts = {0};
        const char *inner =
            end && *end == '}' ? text_slice(arena, at + 1, (size_t)(end - at - 1)) : NULL;
        // {1..3} is the shell's own.
        if (inner && !strstr(inner, ".."))
            parts = text_split(arena, inner, ".");
        const char *value;
        if (parts.count == 1 && text_equal(parts.items[0], "prefix")) {
            value = node->layout.prefix;
        } else if (parts.count == 1 && text_equal(parts.items[0], "lib")) {
            value = node->layout.lib;
        } else if (parts.count == 2 && name_is_valid(parts.items[0]) &&
                   name_is_valid(parts.items[1])) {
            value = look_up(arena, &scope, parts, error);
        } else {
            size_t following = strcspn(at + 1, "{");
            buffer_add_bytes(&out, at, 1 + following);
            at += following;
            continue;
        }
        if (!value)
            return NULL;
        buffer_add(&out, "%s", value);
        at = end;
    }
    return buffer_text(&out);
}
