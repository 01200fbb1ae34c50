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

static const char *look_up(struct arena *arena, const struct node *node, strings parts,
                           struct origin origin, struct error *error)
{
    const char *name = parts.items[0], *part = parts.items[1];
    node_list closure = node_closure(arena, node);
    FOR_EACH (dependency, closure) {
        if (!text_equal((*dependency)->recipe->name, name))
            continue;
        const char *folder = folder_of(&(*dependency)->layout, part);
        if (!folder)
            origin_error(error, origin,
                         "{%s.%s}: after the dot comes prefix, include, lib or stubs", name, part);
        return folder;
    }
    origin_error(error, origin,
                 "{%s.%s}: %s %s does not depend on %s here; add a `depends`, or a `when`", name,
                 part, node->id, node->version, name);
    return NULL;
}

const char *placeholders_expand(struct arena *arena, const struct node *node, const char *text,
                                struct origin origin, struct error *error)
{
    struct buffer out = {.arena = arena};
    for (const char *at = text; *at; at++) {
        const char *end =
            *at == '{' && (at == text || at[-1] != '$') ? strpbrk(at + 1, "{}") : NULL;
        strings parts = {0};
        if (end && *end == '}')
            parts = text_split(arena, text_slice(arena, at + 1, (size_t)(end - at - 1)), ".");
        const char *value;
        if (parts.count == 1 && text_equal(parts.items[0], "prefix")) {
            value = node->layout.prefix;
        } else if (parts.count == 1 && text_equal(parts.items[0], "lib")) {
            value = node->layout.lib;
        } else if (parts.count == 2 && name_is_valid(parts.items[0]) &&
                   name_is_valid(parts.items[1])) {
            value = look_up(arena, node, parts, origin, error);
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
