#include "resolve/answer.h"

#include "model/advisory.h"
#include "resolve/domain.h"
#include "resolve/encode.h"
#include "resolve/explain.h"
#include "resolve/preference.h"

// The versions that an external of unknown version could have, if the rest of the answer stays the
// same.
static version_range range_that_would_do(struct arena *arena, const struct package_state *package)
{
    version_range range = {0};
    for (size_t i = 0; i < package->spans.count; i++) {
        const struct interval *span = &package->spans.items[i];
        if (variable_could_be(package->variable, NEWEST + i))
            range = range_union(arena, range, range_between(arena, span->from, span->below));
    }
    return range;
}

static struct node *node_of(struct arena *arena, const struct problem *problem,
                            const struct package_state *package)
{
    size_t value = package->variable->value;
    struct node *node = NEW(arena, struct node);
    node->identity = package->identity;
    node->id = identity_id(arena, &node->identity);
    node->recipe = package->recipe;
    node->version = text_copy(arena, package_version(package, value));
    node->root = package->present.asked;
    node->target = &problem->request->target;
    node->compiler = package->compiler;
    if (package->external) {
        struct external *external = NEW(arena, struct external);
        *external = *package->external;
        node->external = external;
    } else {
        node->release = recipe_release(package->recipe, node->version);
    }
    if (package_is_unbound(package))
        node->range = range_that_would_do(arena, package);
    FOR_EACH (feature, package->features)
        if (literal_holds(feature->declared))
            PUSH(arena, node->features, {feature->name, feature->variable->value != 0});
    node->advisories = advisories_find(arena, node, problem->request);
    return node;
}

static struct edge *edge_to(struct arena *arena, struct node *from, struct node *to)
{
    FOR_EACH (edge, from->edges)
        if (edge->node == to)
            return edge;
    PUSH(arena, from->edges, {.node = to});
    return &from->edges.items[from->edges.count - 1];
}

static void add_edges(struct arena *arena, const struct package_state *package, struct node **nodes)
{
    for (size_t i = 0; i < package->recipe->depends.count; i++) {
        const struct need *need = package->needs[i];
        dependency_list dependencies = need ? need->dependencies : (dependency_list){0};
        FOR_EACH (dependency, dependencies) {
            const struct package_state *to = (*dependency)->to;
            if (to == package || !literal_holds((*dependency)->active))
                continue;
            struct edge *edge = edge_to(arena, nodes[package->index], nodes[to->index]);
            PUSH(arena, edge->rules, need->rule);
            edge->among_slots = need->choice || to->identity.slot;
            edge->each = edge->each || need->each;
        }
    }
}

// One node on the path of a depth-first walk, and how many of its edges the walk has taken.
struct visit {
    struct node *node;
    size_t taken;
};
typedef VECTOR(struct visit) visit_path;

// Until a node has its position in the graph, its `index` holds one of these marks.
static const size_t UNSEEN = SIZE_MAX, ON_PATH = SIZE_MAX - 1;

static bool refuse_cycle(struct arena *arena, visit_path path, const struct node *again,
                         struct error *error)
{
    struct buffer text = {.arena = arena};
    FOR_EACH (visit, path) {
        if (!text.length && visit->node != again)
            continue;
        const struct edge *edge = &visit->node->edges.items[visit->taken - 1];
        buffer_add(&text, "\n  %s: %s %s needs %s",
                   origin_text(arena, edge->rules.items[0]->origin), visit->node->id,
                   node_version_text(arena, visit->node), edge->node->id);
    }
    return error_set(error, ERROR_INPUT,
                     "these dependencies form a cycle, so none can be built first:%s\n"
                     "remove one of these lines, or narrow it with `when`",
                     buffer_text(&text));
}

static bool add_dependencies_first(struct arena *arena, struct node *root, struct graph *graph,
                                   struct error *error)
{
    visit_path path = {0};
    PUSH(arena, path, {root, 0});
    root->index = ON_PATH;
    while (path.count) {
        struct visit *visit = &path.items[path.count - 1];
        if (visit->taken == visit->node->edges.count) {
            visit->node->index = graph->nodes.count;
            PUSH(arena, graph->nodes, visit->node);
            path.count--;
            continue;
        }
        struct node *next = visit->node->edges.items[visit->taken++].node;
        if (next->index == ON_PATH)
            return refuse_cycle(arena, path, next, error);
        if (next->index == UNSEEN) {
            next->index = ON_PATH;
            PUSH(arena, path, {next, 0});
        }
    }
    return true;
}

// Returns the nodes by package index, or NULL on failure. The base's nodes are only pointed at;
// they have their positions in the base's own graph, so the walk stops at them.
static struct node **read_graph(struct arena *arena, const struct problem *problem,
                                struct graph *graph, struct error *error)
{
    struct node **nodes = NEW_ARRAY(problem->arena, struct node *, problem->packages.count);
    FOR_EACH (package, problem->packages) {
        nodes[(*package)->index] = (struct node *)(*package)->fixed;
        if ((*package)->variable->value == ABSENT || (*package)->fixed)
            continue;
        nodes[(*package)->index] = node_of(arena, problem, *package);
        nodes[(*package)->index]->index = UNSEEN;
    }
    FOR_EACH (package, problem->packages)
        add_edges(arena, *package, nodes);
    *graph = (struct graph){.request = problem->request};
    for (size_t i = 0; i < problem->packages.count; i++)
        if (nodes[i] && nodes[i]->root && nodes[i]->index == UNSEEN &&
            !add_dependencies_first(arena, nodes[i], graph, error))
            return NULL;
    return nodes;
}

static const char *why_not_newest(struct arena *arena, struct problem *problem,
                                  const struct package_state *package, constraint_list obstacles)
{
    strings reasons = {0};
    if (obstacles.count)
        PUSH(arena, reasons, explain_not_newest(problem, package, obstacles));
    if (package->passed_over)
        PUSH(arena, reasons,
             text_format(arena, "not %s: its advisory %s would be open",
                         package_version(package, package->passed_over), package->passed_over_for));
    return reasons.count ? strings_join(arena, reasons, "; ") : NULL;
}

enum outcome answer_request(struct arena *arena, struct catalog *catalog,
                            const struct request *request, struct budgets *budgets, bool reasons,
                            struct graph *graph, struct error *error)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct problem *problem =
        problem_new(scratch, catalog, request, REACH_POSSIBLE, &budgets->search, error);
    if (!problem)
        return OUTCOME_ERROR;
    bool solvable = problem_impose(problem, problem->constraints);
    const constraint_list *obstacles = solvable ? choose_answer(problem) : NULL;
    if (budgets->search.cut_short) {
        explain_limit(problem, error);
        return OUTCOME_ERROR;
    }
    if (!solvable)
        return OUTCOME_NO_ANSWER;
    struct node **nodes = read_graph(arena, problem, graph, error);
    if (!nodes)
        return OUTCOME_ERROR;
    problem->solver.budget = &budgets->explanation;
    for (size_t i = 0; reasons && i < problem->packages.count; i++)
        if (nodes[i] && !problem->packages.items[i]->fixed)
            nodes[i]->why_not_newest =
                why_not_newest(arena, problem, problem->packages.items[i], obstacles[i]);
    return OUTCOME_ANSWER;
}
