#include "inspect/advisories.h"

#include "model/advisory.h"
#include "util/json.h"
#include "util/path.h"

size_t advisories_needing_action(const struct graph *graph)
{
    size_t count = 0;
    FOR_EACH (node, graph->nodes)
        FOR_EACH (found, (*node)->advisories)
            count += advisory_needs_action(found);
    return count;
}

static bool applies(const struct graph *graph, const char *name, bool of_base)
{
    FOR_EACH (node, graph->nodes)
        FOR_EACH (found, (*node)->advisories)
            if (text_equal(found->advisory->name, name) && ((*node)->in_base != NULL) == of_base)
                return true;
    return false;
}

static strings unused_acceptances(struct arena *arena, const struct graph *graph)
{
    strings lines = {0};
    FOR_EACH (acceptance, graph->request->accepted) {
        if (applies(graph, acceptance->advisory, false))
            continue;
        const char *fault = applies(graph, acceptance->advisory, true)
                                ? "is about a package of the base, and has effect only there"
                                : "applies to no package of this stack";
        PUSH(arena, lines,
             text_format(arena, "%s: accept \"%s\" %s", origin_text(arena, acceptance->origin),
                         acceptance->advisory, fault));
    }
    return lines;
}

// The releases' own `advisory` texts, and each `accept` that has no effect.
static strings notes_of(struct arena *arena, const struct graph *graph)
{
    strings notes = {0};
    FOR_EACH (node, graph->nodes)
        if (node_release_warning(*node))
            PUSH(arena, notes,
                 text_format(arena, "%s %s: %s", (*node)->id, (*node)->version,
                             node_release_warning(*node)));
    strings_add_all(arena, &notes, unused_acceptances(arena, graph));
    return notes;
}

json_t *node_advisories_json(struct arena *arena, const struct node *node)
{
    json_t *list = json_array();
    FOR_EACH (found, node->advisories) {
        const struct advisory *advisory = found->advisory;
        json_t *entry = json_pack(
            "{ss ss ss ss ss? sb ss}", "name", advisory->name, "severity",
            severity_name(advisory->severity), "state", advisory_state_name(found->state),
            "package", node->id, "version", node_is_unbound(node) ? NULL : node->version,
            "external", node->external != NULL, "origin", origin_text(arena, advisory->origin));
        json_set_text(entry, "variant", node->identity.variant);
        json_set_text(entry, "about", advisory->about);
        json_set_text(entry, "see", advisory->see);
        json_set_text(entry, "patch", found->patch ? path_name(found->patch->path) : NULL);
        json_set_text(entry, "because", found->acceptance ? found->acceptance->because : NULL);
        json_array_append_new(list, entry);
    }
    return list;
}

json_t *advisories_json(struct arena *arena, const struct graph *graph)
{
    json_t *all = json_array();
    FOR_EACH (node, graph->nodes) {
        json_auto_t *own = node_advisories_json(arena, *node);
        json_array_extend(all, own);
    }
    return json_pack("{ss sb so so}", "variant", graph->request->variant, "ok",
                     !advisories_needing_action(graph), "advisories", all, "notes",
                     json_strings(notes_of(arena, graph)));
}

static void add_advisory(struct buffer *out, const struct node *node,
                         const struct node_advisory *found)
{
    struct arena *arena = out->arena;
    const struct advisory *advisory = found->advisory;
    buffer_add(out, "%-8s  %-9s  %s  %s %s%s\n", advisory_state_name(found->state),
               severity_name(advisory->severity), advisory->name, node->id,
               node_version_text(arena, node), node->external ? " (external)" : "");
    if (node->in_base)
        buffer_add(out, "    in the base %s\n", node->identity.variant);
    if (advisory->about)
        buffer_add(out, "    %s\n", advisory->about);
    if (advisory->see && advisory_needs_action(found))
        buffer_add(out, "    see %s\n", advisory->see);
    if (found->patch)
        buffer_add(out, "    fixed by %s\n", path_name(found->patch->path));
    if (found->acceptance)
        buffer_add(out, "    accepted at %s: %s\n", origin_text(arena, found->acceptance->origin),
                   found->acceptance->because);
    if (found->state == ADVISORY_UNKNOWN)
        buffer_add(out, "    the external's version is unknown; give --external %s=VERSION\n",
                   node->id);
}

const char *advisories_text(struct arena *arena, const struct graph *graph)
{
    struct buffer out = {.arena = arena};
    size_t count = 0;
    FOR_EACH (node, graph->nodes)
        FOR_EACH (found, (*node)->advisories) {
            add_advisory(&out, *node, found);
            count++;
        }
    strings notes = notes_of(arena, graph);
    FOR_EACH (note, notes)
        buffer_add(&out, "note: %s\n", *note);
    if (count)
        buffer_add(&out, "%zu of %zu advisories are neither fixed nor accepted\n",
                   advisories_needing_action(graph), count);
    else
        buffer_add(&out, "the recipes list no advisory for this stack\n");
    return buffer_text(&out);
}
