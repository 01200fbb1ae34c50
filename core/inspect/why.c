#include "inspect/why.h"

#include "model/edge_range.h"

// The number of paths to a package can grow exponentially, so only this many are shown.
enum { MOST_PATHS = 50 };

struct why {
    struct arena *arena;
    const struct graph *graph;
    reason_groups *groups;
};

static struct reason_group *start_group(const struct why *why, const char *kind, const char *title)
{
    PUSH(why->arena, *why->groups, {.kind = kind, .title = title});
    return &why->groups->items[why->groups->count - 1];
}

static const char *asker(const struct why *why, const struct requested_spec *requested)
{
    return requested->origin.file ? why->graph->request->variant : "you";
}

// One step of a path: the dependent, with the features that bring the dependency in.
static const char *hop_text(struct arena *arena, const struct node *from, const struct edge *edge)
{
    struct spec hop = spec_any(from->id);
    hop.features = edge->rules.items[0]->when.features;
    return spec_text(arena, &hop);
}

// A path that is being followed upwards, from the package towards a root.
struct partial_path {
    const struct node *node;
    const char *path; // as text, from `node` down to the package
    struct origin origin;
};

static bool is_root_for(const struct node *node, const struct spec *root)
{
    struct spec own = identity_spec(&node->identity);
    return spec_same_id(&own, root);
}

static void add_paths(const struct why *why, const struct node *target, struct reason_group *group)
{
    struct arena *arena = why->arena;
    VECTOR(struct partial_path) stack = {0};
    PUSH(arena, stack, {.node = target, .path = target->id});
    while (stack.count && group->reasons.count <= MOST_PATHS) {
        struct partial_path partial = stack.items[--stack.count];
        FOR_EACH (requested, why->graph->request->roots)
            if (!partial.node->identity.build_only && !partial.node->in_base &&
                is_root_for(partial.node, &requested->spec))
                PUSH(arena, group->reasons,
                     {.claim = text_format(arena, "%s -> %s", asker(why, requested), partial.path),
                      .origin = partial.node == target ? requested->origin : partial.origin});
        for (size_t i = why->graph->nodes.count; i-- > partial.node->index;) {
            const struct node *from = why->graph->nodes.items[i];
            FOR_EACH (edge, from->edges)
                if (edge->node == partial.node && !from->identity.build_only)
                    PUSH(arena, stack,
                         {from,
                          text_format(arena, "%s -> %s", hop_text(arena, from, edge), partial.path),
                          partial.node == target ? edge->rules.items[0]->origin : partial.origin});
        }
    }
    if (group->reasons.count > MOST_PATHS)
        group->reasons.items[group->reasons.count - 1] =
            (struct reason){.claim = "and more; `resolve --format dot` draws them all"};
}

static struct reason rule_reason(struct arena *arena, const struct node *owner, const char *verb,
                                 const struct rule *rule)
{
    struct spec subject = rule->when;
    subject.name = owner->id;
    return (struct reason){text_format(arena, "%s %s %s", spec_text(arena, &subject), verb,
                                       spec_text(arena, &rule->spec)),
                           rule->origin, rule->because};
}

// Whether the spec names this feature of the node. With a NULL feature: whether it limits the
// version.
static bool constrains(const struct spec *spec, const struct node *node, const char *feature)
{
    return !node->identity.build_only && identity_is_bound_by(&node->identity, spec) &&
           (feature ? settings_find(spec->features, feature) != NULL : *spec->range_text != 0);
}

// Whether a rule of `owner` is about this node, and not only about another node of its package.
static bool rule_reaches(const struct why *why, const struct node *owner, const struct rule *rule,
                         const struct node *node)
{
    if (!node_matches(owner, &rule->when))
        return false;
    if (text_equal(owner->recipe->name, node->recipe->name))
        return owner == node || owner == node->built_against;
    node_list closure = node_closure(why->arena, owner);
    FOR_EACH (dependency, closure)
        if (*dependency == node)
            return true;
    return graph_find_named(why->arena, why->graph, node->recipe->name).count == 1;
}

static void add_demands(const struct why *why, const struct node *node, const char *feature,
                        struct reason_group *group)
{
    struct arena *arena = why->arena;
    const requested_specs lists[] = {why->graph->request->roots, why->graph->request->constraints};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH (requested, lists[i])
            if (constrains(&requested->spec, node, feature) &&
                (i || is_root_for(node, &requested->spec)))
                PUSH(arena, group->reasons,
                     {.claim = text_format(arena, "%s asked for %s", asker(why, requested),
                                           spec_text(arena, &requested->spec)),
                      .origin = requested->origin});
    FOR_EACH (each, why->graph->nodes) {
        const struct node *owner = *each;
        if (owner->in_base)
            continue;
        FOR_EACH (rule, owner->recipe->depends)
            if (constrains(&rule->spec, node, feature) && rule_reaches(why, owner, rule, node))
                PUSH(arena, group->reasons, rule_reason(arena, owner, "needs", rule));
        FOR_EACH (rule, owner->recipe->conflicts)
            if (constrains(&rule->spec, node, feature) && rule_reaches(why, owner, rule, node))
                PUSH(arena, group->reasons, rule_reason(arena, owner, "conflicts with", rule));
    }
}

static const char *version_title(struct arena *arena, const struct node *node)
{
    if (node_is_unbound(node))
        return text_format(arena, "it is an external, and %s would do",
                           range_text(arena, node->range));
    return text_format(arena, "it is %s, %s", node->version,
                       node->external         ? "as installed"
                       : node->why_not_newest ? node->why_not_newest
                       : node->identity.slot  ? "the newest release in its slot"
                                              : "the newest release");
}

static void add_requires(const struct why *why, const struct node *node, const struct edge *edge)
{
    struct arena *arena = why->arena;
    const struct node *provider = edge->node;
    if (node->external || node->identity.build_only || !edge_at_run_time(edge) ||
        !provider->rpm_name || node_is_unbound(provider))
        return;
    bound_list bounds = edge_bounds(arena, node, edge);
    struct reason_group *group =
        start_group(why, "requires",
                    text_format(arena, "%s requires %s", node->rpm_name,
                                range_rpm_text(arena, provider->rpm_name, provider->epoch,
                                               edge_range(arena, node, edge))));
    // The first two bounds are the provider's ABI promise. Any other is shown only if it narrows
    // them.
    version_range promised = range_intersect(arena, bounds.items[0].range, bounds.items[1].range);
    FOR_EACH (bound, bounds)
        if (bound < bounds.items + 2 ||
            range_intersect(arena, promised, range_complement(arena, bound->range)).count)
            PUSH(arena, group->reasons,
                 {range_text(arena, bound->range), bound->origin, bound->reason});
}

void reasons_for_package(struct arena *arena, const struct graph *graph, const struct node *node,
                         reason_groups *groups)
{
    const struct why why = {arena, graph, groups};
    const char *owner =
        node->in_base ? text_format(arena, ", of the base %s,", node->identity.variant) : "";
    struct reason_group *paths = start_group(
        &why, "paths",
        text_format(arena, "%s%s is in the stack through", node_text(arena, node), owner));
    // The base alone has chosen the versions and features of its nodes.
    const struct why of_owner = {arena, node->in_base ? graph->request->base : graph, groups};
    const struct node *original = node->in_base ? node->in_base : node;
    add_paths(&why, node, paths);
    if (node->in_base)
        add_paths(&of_owner, original, paths);
    add_demands(&of_owner, original, NULL,
                start_group(&why, "version", version_title(arena, original)));
    FOR_EACH (edge, node->edges)
        add_requires(&why, node, edge);
    FOR_EACH (dependent, graph->nodes)
        FOR_EACH (edge, (*dependent)->edges)
            if (edge->node == node)
                add_requires(&why, *dependent, edge);
}

static void add_switch(const struct why *why, requested_specs switches, const char *word,
                       const char *feature, struct reason_group *group)
{
    FOR_EACH (requested, switches)
        if (text_equal(requested->spec.name, feature))
            PUSH(why->arena, group->reasons,
                 {.claim = text_format(why->arena, "%s asked for a stack %s %s",
                                       asker(why, requested), word, feature),
                  .origin = requested->origin});
}

void reasons_for_feature(struct arena *arena, const struct graph *graph, const char *feature,
                         reason_groups *groups)
{
    const struct why why = {arena, graph, groups};
    FOR_EACH (each, graph->nodes) {
        const struct node *node = *each;
        const struct setting *setting = settings_find(node->features, feature);
        if (!setting || node->identity.build_only)
            continue;
        struct reason_group *group = start_group(
            &why, "feature",
            text_format(arena, "%s has %s %s", node->id, feature, setting->on ? "on" : "off"));
        const struct feature *declared =
            recipe_feature(node->recipe, feature, node->version, node->target);
        if (declared->default_on == setting->on)
            PUSH(arena, group->reasons,
                 {.claim = "that is its default", .origin = declared->origin});
        const struct why of_owner = {arena, node->in_base ? graph->request->base : graph, groups};
        const struct request *request = of_owner.graph->request;
        add_switch(&of_owner, request->with, "with", feature, group);
        add_switch(&of_owner, request->without, "without", feature, group);
        add_demands(&of_owner, node->in_base ? node->in_base : node, feature, group);
    }
}
