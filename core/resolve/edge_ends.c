#include "resolve/edge_ends.h"

struct identity own_identity(const struct request *request, const struct spec *spec)
{
    struct identity identity = spec_identity(spec);
    identity.variant = request->variant;
    return identity;
}

const struct external *external_of(const struct request *request, const struct identity *identity)
{
    const struct external *found = NULL;
    FOR_EACH (external, request->externals)
        if (identity_is_named(identity, external->name) &&
            (!found || !text_equal(external->name, identity->package)))
            found = external;
    return found;
}

static bool is_root(const struct request *request, const struct identity *identity)
{
    struct spec spec = identity_spec(identity);
    FOR_EACH (root, request->roots)
        if (spec_same_id(&root->spec, &spec))
            return true;
    return false;
}

// The base's nodes of the package that the request's own edges may take. A bare name in the
// request's `stack` replaces them all.
static node_list offered_by_base(struct arena *arena, const struct request *request,
                                 const char *name)
{
    if (!request->base || is_root(request, &(struct identity){.package = name}))
        return (node_list){0};
    return graph_find_named(arena, request->base, name);
}

// NULL stands for the node that has no slot.
static strings slots_of(struct arena *arena, const struct request *request, const char *name,
                        node_list in_base)
{
    strings slots = {0};
    FOR_EACH (root, request->roots)
        if (text_equal(root->spec.name, name))
            strings_add_once(arena, &slots, root->spec.slot);
    FOR_EACH (node, in_base)
        strings_add_once(arena, &slots, (*node)->identity.slot);
    if (!slots.count)
        PUSH(arena, slots, NULL);
    return slots;
}

static struct edge_end end_in_slot(const struct request *request, const struct recipe *recipe,
                                   struct identity wanted, node_list in_base)
{
    if (is_root(request, &wanted))
        return (struct edge_end){wanted, NULL};
    // hpcbuild does not compile an external, so one node of it serves every compiler.
    struct identity shared = wanted;
    shared.compiler = NULL;
    if (external_of(request, &shared))
        return (struct edge_end){shared, NULL};
    FOR_EACH (node, in_base) {
        const struct identity *identity = &(*node)->identity;
        if (text_equal(identity->slot, wanted.slot) &&
            (text_equal(identity->compiler, wanted.compiler) ||
             ((*node)->external && !identity->compiler)))
            return (struct edge_end){*identity, *node};
    }
    return (struct edge_end){recipe->releases.count ? wanted : shared, NULL};
}

edge_end_list edge_ends(struct arena *arena, const struct request *request,
                        const struct recipe *recipe, const char *compiler)
{
    node_list in_base = offered_by_base(arena, request, recipe->name);
    strings slots = slots_of(arena, request, recipe->name, in_base);
    edge_end_list ends = {0};
    FOR_EACH (slot, slots) {
        struct identity wanted = {.package = recipe->name,
                                  .slot = *slot,
                                  .compiler = recipe->compiler_bound ? compiler : NULL,
                                  .variant = request->variant};
        PUSH(arena, ends, end_in_slot(request, recipe, wanted, in_base));
    }
    return ends;
}
