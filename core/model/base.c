#include "model/base.h"

#include "model/cpu.h"
#include "util/path.h"

static bool check_has_no_base(struct arena *arena, const struct request *variant,
                              const struct request *base, struct error *error)
{
    if (!base->builds_on)
        return true;
    if (text_equal(base->variant, variant->variant))
        return origin_error(error, variant->builds_on_origin,
                            "%s cannot build on itself; name another variant", variant->variant);
    const char *place = origin_text(arena, base->builds_on_origin);
    if (text_equal(base->builds_on, variant->variant))
        return origin_error(error, variant->builds_on_origin,
                            "%s and %s (%s) build on each other in a circle; drop one `builds_on`",
                            variant->variant, base->variant, place);
    return origin_error(error, variant->builds_on_origin,
                        "%s builds on %s (%s), and a base has no base of its own; write "
                        "builds_on \"%s\", or extends \"%s\" to copy its description",
                        base->variant, base->builds_on, place, base->builds_on, base->variant);
}

// Both stacks run on the same nodes, so what the base avoids there, the stack above it avoids too.
static void inherit_policy(struct arena *arena, struct network_policy *policy,
                           const struct network_policy *base)
{
    if (!policy->avoid_ports.count)
        policy->avoid_ports_origin = base->avoid_ports_origin;
    strings avoided = {0};
    strings_add_all(arena, &avoided, base->avoid_ports);
    FOR_EACH (port, policy->avoid_ports)
        strings_add_once(arena, &avoided, *port);
    policy->avoid_ports = avoided;
    if (!policy->ports.count) {
        policy->ports = base->ports;
        policy->ports_origin = base->ports_origin;
    }
    FOR_EACH (library, base->avoid_libraries)
        PUSH(arena, policy->avoid_libraries, *library);
}

bool base_inherit(struct arena *arena, struct request *variant, const struct request *base,
                  struct error *error)
{
    if (!check_has_no_base(arena, variant, base, error))
        return false;
    if (!variant->cpu)
        variant->cpu = base->cpu;
    inherit_policy(arena, &variant->network, &base->network);
    return cpu_runs(variant->cpu, base->cpu) ||
           origin_error(error, variant->builds_on_origin,
                        "%s is for the cpu %s, and its base %s is built for %s, which such nodes "
                        "may not run; give both the same `cpu`, or the base an older one",
                        variant->variant, variant->cpu, base->variant, base->cpu);
}

const char *base_node_id(struct arena *arena, const struct graph *base, const struct node *node)
{
    return text_format(arena, "%s/%s", base->request->variant, node->id);
}

bool base_node_is_named(const struct node *node, const char *name)
{
    if (!node->in_base)
        return false;
    const char *within_base = path_below(name, node->identity.variant);
    if (within_base && *within_base)
        return text_equal(within_base, node->in_base->id) ||
               (!node->identity.build_only && identity_is_named(&node->identity, within_base));
    bool is_taken_over = !text_equal(node->id, node->in_base->id);
    return !is_taken_over && !node->identity.build_only && identity_is_named(&node->identity, name);
}

static const struct requested_spec *find_spec(requested_specs specs, const struct node *node,
                                              bool limiting)
{
    FOR_EACH (requested, specs) {
        bool limits = *requested->spec.range_text || requested->spec.features.count;
        if (identity_matches(&node->identity, &requested->spec) && (limits || !limiting))
            return requested;
    }
    return NULL;
}

struct origin base_node_origin(const struct graph *base, const struct node *node)
{
    const struct request *request = base->request;
    const struct requested_spec *requested = find_spec(request->constraints, node, true);
    if (!requested)
        requested = find_spec(request->roots, node, true);
    if (!requested)
        requested = find_spec(request->roots, node, false);
    if (requested)
        return requested->origin;
    FOR_EACH (dependent, base->nodes)
        FOR_EACH (edge, (*dependent)->edges)
            if (edge->node == node)
                return base_node_origin(base, *dependent);
    return (struct origin){0};
}

static bool check_rpm_name(const struct graph *graph, const struct node *node, struct error *error)
{
    const struct graph *base = graph->request->base;
    FOR_EACH (other, base->nodes) {
        if (node->external || (*other)->external || !text_equal(node->rpm_name, (*other)->rpm_name))
            continue;
        const struct package_setting *setting =
            node->setting->name ? node->setting : (*other)->setting;
        return origin_error(error, setting->origin,
                            "%s would be packaged as %s, as %s of the base %s is; give one another "
                            "name with `package`",
                            node->id, node->rpm_name, (*other)->id, base->request->variant);
    }
    return true;
}

static bool is_node_of(const struct graph *graph, const struct node *node)
{
    return node->index < graph->nodes.count && graph->nodes.items[node->index] == node;
}

static bool same_programs(const struct compiler *one, const struct compiler *other)
{
    return text_equal(one->prefix, other->prefix) && text_equal(one->cc, other->cc) &&
           (!one->cxx || !other->cxx || text_equal(one->cxx, other->cxx)) &&
           (!one->fc || !other->fc || text_equal(one->fc, other->fc));
}

// An edge finds a compiler-bound node of the base by the compiler's name alone.
static bool check_compiler(const struct graph *base, const struct node *node, struct error *error)
{
    FOR_EACH (edge, node->edges) {
        const struct compiler *of_base = edge->node->compiler;
        if (!is_node_of(base, edge->node) || !edge->node->identity.compiler ||
            same_programs(node->compiler, of_base))
            continue;
        AUTO_ARENA struct arena *arena = arena_new();
        return origin_error(error, node->compiler->origin,
                            "%s would use %s of the base %s, which another compiler named %s "
                            "builds (%s); declare the two alike, or give this one another name",
                            node->id, edge->node->id, base->request->variant, of_base->name,
                            origin_text(arena, of_base->origin));
    }
    return true;
}

static struct node *copy_node(struct arena *arena, const struct graph *graph,
                              const struct node *original)
{
    struct node *copy = NEW(arena, struct node);
    *copy = *original;
    copy->in_base = original;
    copy->root = false;
    copy->why_not_newest = NULL;
    copy->why_not_kept = NULL;
    if (graph_find(graph, original->id))
        copy->id = base_node_id(arena, graph->request->base, original);
    UNSHARE(arena, copy->edges);
    return copy;
}

bool base_merge(struct arena *arena, struct graph *graph, struct error *error)
{
    const struct graph *base = graph->request->base;
    if (!base)
        return true;
    node_list nodes = {0};
    FOR_EACH (original, base->nodes)
        PUSH(arena, nodes, copy_node(arena, graph, *original));
    FOR_EACH (own, graph->nodes) {
        if (!check_rpm_name(graph, *own, error) || !check_compiler(base, *own, error))
            return false;
        (*own)->index = nodes.count;
        PUSH(arena, nodes, *own);
    }
    FOR_EACH (each, nodes) {
        struct node *node = *each;
        FOR_EACH (edge, node->edges)
            if (is_node_of(base, edge->node))
                edge->node = nodes.items[edge->node->index];
        if (node->in_base && node->built_against)
            node->built_against = nodes.items[node->built_against->index];
    }
    graph->nodes = nodes;
    return true;
}
