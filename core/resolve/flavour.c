#include "resolve/flavour.h"

#include "resolve/answer.h"

// A request whose answer the graph is compared with. It is resolved when first needed.
struct baseline {
    struct request request;
    bool resolved;
    struct map nodes; // by id; empty if the request has no answer
};

struct comparison {
    struct arena *arena;
    struct catalog *catalog;
    struct budgets *budgets;
    struct error *error; // why the latest baseline could not be resolved
    const struct graph *graph;
    struct baseline variant_request;
    // For packages that only the command line names: the variant plus those packages, with their
    // default features.
    struct baseline plain;
};

static bool same_specs(requested_specs left, requested_specs right)
{
    bool same = left.count == right.count;
    for (size_t i = 0; same && i < left.count; i++)
        same = spec_same_id(&left.items[i].spec, &right.items[i].spec) &&
               left.items[i].spec.features.count == right.items[i].spec.features.count;
    return same;
}

// A baseline is the request with some parts left out, so comparing names and counts is enough.
static bool same_request(const struct request *left, const struct request *right)
{
    return same_specs(left->roots, right->roots) && same_specs(left->with, right->with) &&
           same_specs(left->without, right->without) &&
           left->externals.count == right->externals.count;
}

static const struct node *node_in(struct comparison *comparison, struct baseline *baseline,
                                  const struct node *node)
{
    if (!baseline->resolved && baseline->request.roots.count &&
        !comparison->budgets->search.cut_short) {
        struct graph graph = *comparison->graph;
        if (same_request(&baseline->request, graph.request) ||
            answer_request(comparison->arena, comparison->catalog, &baseline->request,
                           comparison->budgets, false, &graph, comparison->error) == OUTCOME_ANSWER)
            FOR_EACH (each, graph.nodes)
                map_put(comparison->arena, &baseline->nodes, (*each)->id, *each);
    }
    baseline->resolved = true;
    return map_get(&baseline->nodes, node->id);
}

static void describe_baselines(struct comparison *comparison, const struct request *variant_request)
{
    struct arena *arena = comparison->arena;
    const struct request *request = comparison->graph->request;
    struct request base = request_copy(arena, variant_request);
    // A different version is not a flavour. So the baselines use the request's lock and the
    // request's versions of externals.
    base.locked = request->locked;
    base.locked_slots = request->locked_slots;
    base.updates = request->updates;
    base.compilers = request->compilers;
    base.root_compiler = request->root_compiler;
    base.base = request->base;
    FOR_EACH (own, base.externals)
        FOR_EACH (probed, request->externals)
            if (text_equal(own->name, probed->name))
                *own = *probed;
    comparison->variant_request.request = base;

    base.externals = request->externals;
    base.roots = request->roots;
    UNSHARE(arena, base.roots);
    for (size_t i = variant_request->roots.count; i < base.roots.count; i++)
        base.roots.items[i].spec.features = (settings){0};
    comparison->plain.request = base;
}

// Whether --external has put this node in the place of a package that the base builds.
static bool replaces_build_of_base(const struct comparison *comparison, const struct node *node)
{
    const struct graph *base = comparison->graph->request->base;
    const struct node *of_base = base ? graph_find(base, node->id) : NULL;
    return of_base && !of_base->external && !node->external->origin.file;
}

static void add_own_differences(struct arena *arena, struct comparison *comparison,
                                struct node *node)
{
    const struct node *usual = node_in(comparison, &comparison->variant_request, node);
    if (node->external && (usual ? !usual->external : replaces_build_of_base(comparison, node)))
        strings_add_once(arena, &node->identity.flavour,
                         text_format(arena, "ext%s", identity_stem(arena, &node->identity)));
    if (!usual && node->features.count)
        usual = node_in(comparison, &comparison->plain, node);
    FOR_EACH (feature, node->features) {
        const struct setting *setting =
            usual ? settings_find(usual->features, feature->name) : NULL;
        bool usually_on =
            setting ? setting->on
                    : recipe_feature(node->recipe, feature->name, node->version, node->target)
                          ->default_on;
        if (feature->on != usually_on)
            strings_add_once(arena, &node->identity.flavour,
                             text_format(arena, "%s%s", feature->on ? "" : "no", feature->name));
    }
}

bool flavours_assign(struct arena *arena, struct catalog *catalog,
                     const struct request *variant_request, struct budgets *budgets,
                     struct graph *graph, struct error *error)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    AUTO_ERROR struct error failure = {0};
    struct comparison comparison = {.arena = scratch,
                                    .catalog = catalog,
                                    .budgets = budgets,
                                    .error = &failure,
                                    .graph = graph};
    describe_baselines(&comparison, variant_request);
    FOR_EACH (each, graph->nodes) {
        struct node *node = *each;
        add_own_differences(arena, &comparison, node);
        FOR_EACH (edge, node->edges)
            FOR_EACH (difference, edge->node->identity.flavour)
                strings_add_once(arena, &node->identity.flavour, *difference);
        strings_sort(&node->identity.flavour);
    }
    return !budgets->search.cut_short || error_set(error, failure.kind, "%s", failure.text);
}
