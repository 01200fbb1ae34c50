#include "model/edge_range.h"

#include "model/version.h"

#include <string.h>

enum { MINOR = 2, EVERY_PART = 99 };

// A dotted part of a version (1 is the major), and the declaration that named it.
struct part_rule {
    int part;
    struct origin origin;
};

struct promise {
    struct part_rule breaks, grows;
};

static void tighten(struct part_rule *rule, int part, struct origin origin)
{
    if (part > rule->part)
        *rule = (struct part_rule){part, origin};
}

static struct promise promise_of(const struct edge *edge)
{
    const struct node *provider = node_as_compiled(edge->node);
    struct promise promise = {{.part = MINOR}, {.part = EVERY_PART}};
    FOR_EACH (abi, provider->recipe->abi)
        if (node_matches(provider, &abi->when))
            promise = (struct promise){{abi->breaks, abi->origin},
                                       {abi->grows ? abi->grows : EVERY_PART, abi->origin}};
    FOR_EACH (rule, edge->rules) {
        tighten(&promise.breaks, (*rule)->abi.breaks, (*rule)->origin);
        tighten(&promise.grows, (*rule)->abi.grows, (*rule)->origin);
    }
    // A release from before the last break is unusable too, so `grows` is at least as strict as
    // `breaks`.
    tighten(&promise.grows, promise.breaks.part, promise.breaks.origin);
    return promise;
}

static const char *promise_text(struct arena *arena, const char *verb, struct part_rule rule)
{
    static const char *const parts[] = {"", "major ", "minor ", "patch "};
    return rule.origin.file ? text_format(arena, "its ABI %s with each %srelease", verb,
                                          parts[rule.part == EVERY_PART ? 0 : rule.part])
                            : "its recipe promises no ABI";
}

static void add_promise(struct arena *arena, const struct edge *edge, bound_list *bounds)
{
    struct promise promise = promise_of(edge);
    const char *version = node_as_compiled(edge->node)->version;
    const char *from =
        promise.grows.part == EVERY_PART && strchr(version, '~')
            ? version
            : version_series_start(arena, version_truncate(arena, version, promise.grows.part));
    // Missing parts count as zeros, so the minor release after 2 is 2.1.
    const char *padded = text_format(arena, "%s.0.0", version_truncate(arena, version, EVERY_PART));
    const char *below =
        version_series_end(arena, version_truncate(arena, padded, promise.breaks.part));
    PUSH(arena, *bounds,
         {range_between(arena, from, NULL),
          text_format(arena, "built against %s; %s", version,
                      promise_text(arena, "grows", promise.grows)),
          promise.grows.origin});
    PUSH(arena, *bounds,
         {range_between(arena, NULL, below), promise_text(arena, "breaks", promise.breaks),
          promise.breaks.origin});
}

static void add_rule(struct arena *arena, const struct rule *rule, version_range allowed,
                     bound_list *bounds)
{
    PUSH(arena, *bounds,
         {allowed, rule->because ? rule->because : "the recipe says so", rule->origin});
}

static void add_conflicts(struct arena *arena, const struct node *node, const struct node *other,
                          bound_list *bounds)
{
    // A rule that names its own package is about its own node, and not about another slot.
    if (text_equal(node->identity.package, other->identity.package))
        return;
    FOR_EACH (rule, node->recipe->conflicts)
        if (identity_matches(&other->identity, &rule->spec) && node_matches(node, &rule->when) &&
            spec_fits_features(&rule->spec, other->features))
            add_rule(arena, rule, range_complement(arena, rule->spec.range), bounds);
    FOR_EACH (rule, other->recipe->conflicts)
        if (node_matches(node, &rule->spec) && spec_fits_features(&rule->when, other->features) &&
            spec_fits_target(&rule->when, other->target) &&
            spec_compiler_fit(&rule->when, other->compiler) == COMPILER_FITS)
            add_rule(arena, rule, range_complement(arena, rule->when.range), bounds);
}

static version_range within_all(struct arena *arena, bound_list bounds)
{
    version_range range = range_any();
    FOR_EACH (bound, bounds)
        range = range_intersect(arena, range, bound->range);
    return range;
}

version_range refused_range(struct arena *arena, const struct node *node, const struct node *other)
{
    bound_list bounds = {0};
    add_conflicts(arena, node, other, &bounds);
    return range_complement(arena, within_all(arena, bounds));
}

bound_list edge_bounds(struct arena *arena, const struct node *node, const struct edge *edge)
{
    bound_list bounds = {0};
    add_promise(arena, edge, &bounds);
    FOR_EACH (rule, edge->rules)
        if ((*rule)->kind != EDGE_BUILD)
            add_rule(arena, *rule, (*rule)->spec.range, &bounds);
    add_conflicts(arena, node, edge->node, &bounds);
    return bounds;
}

version_range edge_range(struct arena *arena, const struct node *node, const struct edge *edge)
{
    return within_all(arena, edge_bounds(arena, node, edge));
}

// A release that a base's lock keeps holds nothing back. The dependent is rebuilt instead.
static bool is_held_by_variant(const struct edge *edge)
{
    return edge->node->built_against && !edge->node->kept && edge_at_run_time(edge);
}

bool edge_ranges_narrow(struct arena *arena, const struct graph *graph, struct request *request)
{
    size_t before = request->constraints.count;
    FOR_EACH (node, graph->nodes)
        FOR_EACH (edge, (*node)->edges) {
            if (!is_held_by_variant(edge))
                continue;
            struct requested_spec requested = {.spec = identity_spec(&edge->node->identity),
                                               .exact = true,
                                               .origin = request->build_against.items->origin};
            requested.spec.range = edge_range(arena, *node, edge);
            requested.spec.range_text = range_text(arena, requested.spec.range);
            if (!range_contains(requested.spec.range, edge->node->version))
                PUSH(arena, request->constraints, requested);
        }
    return request->constraints.count > before;
}

bool edge_ranges_check(struct arena *arena, const struct graph *graph, struct error *error)
{
    FOR_EACH (node, graph->nodes)
        FOR_EACH (edge, (*node)->edges) {
            const struct node *shipped = edge->node;
            if (!is_held_by_variant(edge))
                continue;
            version_range range = edge_range(arena, *node, edge);
            if (!range_contains(range, shipped->version))
                return error_set(error, ERROR_FAILED,
                                 "%s, built against %s %s, accepts %s, so it cannot be shipped "
                                 "with %s; change or drop build_against in the variant",
                                 (*node)->id, shipped->id, shipped->built_against->version,
                                 range_text(arena, range), shipped->version);
        }
    return true;
}

static const char *interval_text(struct arena *arena, const char *name, const char *epoch,
                                 const struct interval *interval)
{
    if (interval->from && interval->below)
        return text_format(arena, "(%s >= %s%s with %s < %s%s)", name, epoch, interval->from, name,
                           epoch, interval->below);
    if (interval->from)
        return text_format(arena, "%s >= %s%s", name, epoch, interval->from);
    return interval->below ? text_format(arena, "%s < %s%s", name, epoch, interval->below) : name;
}

const char *range_rpm_text(struct arena *arena, const char *name, int epoch, version_range range)
{
    strings pieces = {0};
    FOR_EACH (interval, range)
        PUSH(arena, pieces,
             interval_text(arena, name, epoch ? text_format(arena, "%d:", epoch) : "", interval));
    const char *text = strings_join(arena, pieces, " or ");
    return pieces.count > 1 ? text_format(arena, "(%s)", text) : text;
}
