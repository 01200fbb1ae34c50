#include "resolve/earlier_release.h"

#include "model/advisory.h"
#include "model/edge_range.h"

// Flavours share a lock, so its features may be another flavour's. They count only where the
// shipped node cannot tell what was asked for.
static settings features_of(struct arena *arena, const struct node *shipped, const char *version,
                            settings locked)
{
    settings features = {0};
    strings names = recipe_feature_names(arena, shipped->recipe);
    FOR_EACH (name, names) {
        const struct recipe *recipe = shipped->recipe;
        const struct feature *then = recipe_feature(recipe, *name, version, shipped->target);
        const struct feature *now =
            recipe_feature(recipe, *name, shipped->version, shipped->target);
        if (!then)
            continue;
        bool is_alike = now && now->default_on == then->default_on;
        const struct setting *setting = settings_find(is_alike ? shipped->features : locked, *name);
        PUSH(arena, features, {*name, setting ? setting->on : then->default_on});
    }
    return features;
}

static bool fits(struct arena *arena, const struct node *node, const struct spec *spec)
{
    if (!node_is_unbound(node))
        return node_matches(node, spec);
    return identity_matches(&node->identity, spec) &&
           range_intersect(arena, node->range, spec->range).count;
}

static bool edge_has_rule(const struct edge *edge, const struct rule *rule)
{
    FOR_EACH (each, edge->rules)
        if (*each == rule)
            return true;
    return false;
}

static void add_to_edge(struct arena *arena, struct node *node, const struct edge *like,
                        const struct rule *rule)
{
    size_t at = 0;
    while (at < node->edges.count && node->edges.items[at].node != like->node)
        at++;
    if (at == node->edges.count)
        PUSH(arena, node->edges,
             {.node = like->node, .among_slots = like->among_slots, .each = like->each});
    PUSH(arena, node->edges.items[at].rules, rule);
}

// A rule that both releases have keeps its ends. False if no dependency of `shipped` meets the
// rule.
static bool add_rule(struct arena *arena, struct node *earlier, const struct node *shipped,
                     const struct rule *rule)
{
    if (text_equal(rule->spec.name, earlier->identity.package))
        return node_matches(earlier, &rule->spec);
    bool is_shared = false, is_met = false;
    FOR_EACH (edge, shipped->edges)
        is_shared |= edge_has_rule(edge, rule);
    FOR_EACH (edge, shipped->edges) {
        if (is_shared ? !edge_has_rule(edge, rule)
                      : !fits(arena, node_as_compiled(edge->node), &rule->spec))
            continue;
        add_to_edge(arena, earlier, edge, rule);
        is_met = true;
    }
    return is_met;
}

// Dependents are built with all that the provider needs at run time, in this order.
static const char *run_time_edges_text(struct arena *arena, const struct node *node)
{
    struct buffer text = {.arena = arena};
    FOR_EACH (edge, node->edges)
        if (edge_at_run_time(edge))
            buffer_add(&text, "%s %d %d,", edge->node->id,
                       edge_has_kind(edge, EDGE_LINK) || edge_has_kind(edge, EDGE_DLOPEN),
                       edge->each);
    return buffer_text(&text);
}

static const char *add_edges(struct arena *arena, struct node *earlier, const struct node *shipped)
{
    FOR_EACH (rule, earlier->recipe->depends)
        if (node_matches(earlier, &rule->when) && !add_rule(arena, earlier, shipped, rule))
            return text_format(arena, "%s needs %s", earlier->version,
                               spec_text(arena, &rule->spec));
    if (text_equal(run_time_edges_text(arena, earlier), run_time_edges_text(arena, shipped)))
        return NULL;
    return text_format(arena, "%s has other dependencies than %s", shipped->version,
                       earlier->version);
}

static const char *find_conflict(struct arena *arena, const struct node *earlier)
{
    node_list nodes = node_closure(arena, earlier);
    PUSH(arena, nodes, (struct node *)earlier);
    FOR_EACH (rule, earlier->recipe->conflicts)
        FOR_EACH (other, nodes) {
            bool is_about_itself = !rule->spec.name;
            if ((is_about_itself && *other != earlier) || node_is_unbound(*other))
                continue;
            if (node_matches(earlier, &rule->when) &&
                node_matches(node_as_compiled(*other), &rule->spec))
                return text_format(arena, "%s has a conflict, at %s", earlier->version,
                                   origin_text(arena, rule->origin));
        }
    return NULL;
}

// An accepted advisory counts too, since the site gains the fix only through the rebuild.
static const char *find_advisory(struct arena *arena, const struct request *request,
                                 const struct node *earlier)
{
    advisory_list advisories = advisories_find(arena, earlier, request);
    FOR_EACH (found, advisories)
        if (found->advisory->rebuild && found->state != ADVISORY_FIXED)
            return text_format(arena, "%s has the advisory %s, which reaches its dependents",
                               earlier->version, found->advisory->name);
    return NULL;
}

// The range that `dependent` would require, if it were built against `earlier`.
static version_range range_on(struct arena *arena, const struct node *dependent, struct edge edge,
                              const struct node *earlier)
{
    struct node provider = *edge.node;
    provider.built_against = earlier;
    edge.node = &provider;
    return edge_range(arena, dependent, &edge);
}

static const char *check_own_range(struct arena *arena, const struct node *shipped,
                                   const struct node *earlier)
{
    struct edge any_edge = {.node = (struct node *)shipped};
    version_range range = range_on(arena, shipped, any_edge, earlier);
    if (range_contains(range, shipped->version))
        return NULL;
    return text_format(arena, "what is built against %s accepts only %s", earlier->version,
                       range_text(arena, range));
}

struct node *earlier_release_make(struct arena *arena, const struct request *request,
                                  const struct node *shipped, const char *version,
                                  settings features, const char **why_not)
{
    const struct release *release = recipe_release(shipped->recipe, version);
    if (!release) {
        *why_not = text_format(arena, "the recipe no longer lists %s", version);
        return NULL;
    }
    // The earlier node keeps the shipped node's prefix, so the RUNPATHs of dependents fit both.
    struct node *earlier = NEW(arena, struct node);
    *earlier = *shipped;
    earlier->identity.build_only = true;
    earlier->id = identity_id(arena, &earlier->identity);
    earlier->release = release;
    earlier->version = release->version;
    earlier->features = features_of(arena, shipped, release->version, features);
    earlier->edges = (__typeof__(earlier->edges)){0};
    earlier->root = false;
    earlier->why_not_newest = NULL;
    earlier->advisories = (advisory_list){0};
    earlier->kept_for = shipped;
    *why_not = check_own_range(arena, shipped, earlier);
    if (!*why_not)
        *why_not = find_advisory(arena, request, earlier);
    if (!*why_not)
        *why_not = add_edges(arena, earlier, shipped);
    if (!*why_not)
        *why_not = find_conflict(arena, earlier);
    return *why_not ? NULL : earlier;
}

static const char *edge_objection(struct arena *arena, const struct node *dependent,
                                  const struct edge *edge, const struct node *earlier)
{
    if (!edge_at_run_time(edge))
        return text_format(arena, "%s has it only to build", dependent->id);
    FOR_EACH (rule, edge->rules)
        if (!node_matches(earlier, &(*rule)->spec))
            return text_format(arena, "%s needs %s", dependent->id,
                               spec_text(arena, &(*rule)->spec));
    version_range range = range_on(arena, dependent, *edge, earlier);
    if (range_contains(range, edge->node->version))
        return NULL;
    return text_format(arena, "%s, built against %s, accepts only %s", dependent->id,
                       earlier->version, range_text(arena, range));
}

const char *earlier_release_objection(struct arena *arena, const struct node *dependent,
                                      const struct node *shipped, const struct node *earlier)
{
    if (range_contains(refused_range(arena, dependent, earlier), earlier->version))
        return text_format(arena, "%s conflicts with %s", dependent->id, earlier->version);
    FOR_EACH (edge, dependent->edges)
        if (edge->node == shipped)
            return edge_objection(arena, dependent, edge, earlier);
    return NULL;
}
