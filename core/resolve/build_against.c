#include "resolve/build_against.h"

#include "model/version.h"

// The `build_against` that is about this node, or NULL. An id counts before a bare name.
static const struct requested_spec *older_spec_for(const struct request *request,
                                                   const struct identity *identity)
{
    const struct requested_spec *found = NULL;
    FOR_EACH (requested, request->build_against)
        if (identity_is_bound_by(identity, &requested->spec) &&
            (!found || !spec_is_bare(&requested->spec)))
            found = requested;
    return found;
}

// Removes the ranges of the packages that `build_against` names, since those ranges are about the
// shipped releases. A spec that loses its range becomes one for each node that it was about.
static requested_specs without_ranges(struct arena *arena, const struct graph *answer,
                                      requested_specs specs, bool roots)
{
    requested_specs kept = {0};
    FOR_EACH (requested, specs) {
        bool named = false;
        FOR_EACH (older, answer->request->build_against)
            named = named || text_equal(older->spec.name, requested->spec.name);
        struct requested_spec loose = *requested;
        loose.spec.range = range_any();
        loose.spec.range_text = "";
        if (!named || roots || requested->exact) {
            PUSH(arena, kept, named ? loose : *requested);
            continue;
        }
        loose.exact = true;
        FOR_EACH (node, answer->nodes) {
            loose.spec.slot = (*node)->identity.slot;
            loose.spec.compiler = (*node)->identity.compiler;
            if (identity_is_bound_by(&(*node)->identity, &requested->spec))
                PUSH(arena, kept, loose);
        }
    }
    return kept;
}

struct request build_against_request(struct arena *arena, const struct graph *answer)
{
    struct request request = request_copy(arena, answer->request);
    request.roots = without_ranges(arena, answer, request.roots, true);
    request.constraints = without_ranges(arena, answer, request.constraints, false);
    request.locked_slots = (__typeof__(request.locked_slots)){0};
    request.locked.count = request.updates.count = 0;
    FOR_EACH (each, answer->nodes) {
        const struct node *node = *each;
        const struct requested_spec *requested = older_spec_for(&request, &node->identity);
        FOR_EACH (edge, node->edges)
            PUSH(arena, request.locked_slots,
                 {node->id, edge->node->identity.package, edge->node->identity.slot});
        if (node->external)
            continue;
        struct requested_spec pin = {.spec = identity_spec(&node->identity),
                                     .exact = true,
                                     .origin = request.build_against.items->origin};
        pin.spec.range_text = node->version;
        pin.spec.range =
            range_between(arena, node->version, version_series_end(arena, node->version));
        if (requested) {
            pin.spec.range = requested->spec.range;
            pin.spec.range_text = requested->spec.range_text;
            pin.origin = requested->origin;
        }
        PUSH(arena, request.constraints, pin);
        const char *preferred = node->version;
        FOR_EACH (locked, answer->request->locked)
            if (requested &&
                text_equal(locked->name, text_format(arena, "%s" BUILD_ONLY_MARK, node->id)))
                preferred = locked->version;
        PUSH(arena, request.locked, {node->id, preferred});
    }
    return request;
}

// Makes the node of an older release. That node has the same prefix as the shipped node, so the
// RUNPATHs of dependents fit both.
static struct node *add_build_only(struct arena *arena, const struct node *shipped,
                                   const struct node *older, struct origin origin,
                                   struct error *error)
{
    struct node *node = NEW(arena, struct node);
    *node = *shipped;
    node->identity.build_only = true;
    node->id = identity_id(arena, &node->identity);
    node->release = older->release;
    node->version = older->version;
    node->features = older->features;
    node->edges = older->edges;
    node->root = false;
    node->why_not_newest = NULL;
    node->advisories = (advisory_list){0};
    FOR_EACH (edge, node->edges) {
        struct node *ours = NULL;
        FOR_EACH (known, shipped->edges)
            if (text_equal(known->node->id, edge->node->id))
                ours = known->node;
        if (!ours) {
            origin_error(error, origin,
                         "%s %s needs %s, and %s does not; build against a later one", older->id,
                         older->version, edge->node->id, shipped->version);
            return NULL;
        }
        edge->node = ours;
    }
    return node;
}

// Other advisories of the older release do not matter, since nodes do not get that release.
static bool check_advisories(const struct node *older, struct origin origin, struct error *error)
{
    FOR_EACH (found, older->advisories)
        if (found->advisory->rebuild && found->state == ADVISORY_OPEN)
            return origin_error(error, origin,
                                "%s %s has the advisory %s, which reaches what is built against "
                                "it; build against a later release, or `accept` the advisory",
                                older->id, older->version, found->advisory->name);
    return true;
}

bool build_against_merge(struct arena *arena, struct graph *graph, const struct graph *older,
                         struct error *error)
{
    node_list nodes = {0};
    FOR_EACH (each, graph->nodes) {
        struct node *node = *each;
        const struct requested_spec *requested = older_spec_for(graph->request, &node->identity);
        const struct node *old = requested ? graph_find(older, node->id) : NULL;
        if (old && node->external)
            return origin_error(error, requested->origin,
                                "%s is an external; name the copy to build against with its `from`",
                                node->id);
        if (old && !text_equal(old->version, node->version)) {
            struct node *beside = add_build_only(arena, node, old, requested->origin, error);
            if (!beside || !check_advisories(old, requested->origin, error))
                return false;
            beside->index = nodes.count;
            PUSH(arena, nodes, beside);
            node->built_against = beside;
        }
        node->index = nodes.count;
        PUSH(arena, nodes, node);
    }
    graph->nodes = nodes;
    return true;
}
