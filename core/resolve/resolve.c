#include "resolve/resolve.h"

#include "model/base.h"
#include "model/edge_range.h"
#include "resolve/answer.h"
#include "resolve/blame.h"
#include "resolve/build_against.h"
#include "resolve/encode.h"
#include "resolve/explain.h"
#include "resolve/flavour.h"
#include "resolve/naming.h"
#include "resolve/node_classes.h"
#include "resolve/spelling.h"
#include "resolve/suggest.h"

static const char *advice(const struct problem *problem, constraint_list culprits)
{
    struct suggestions found = suggest_changes(problem, culprits);
    strings texts = found.changes;
    if (!texts.count && found.cut_short)
        return "\nno change to the request that resolves was found within the limit on steps; "
               "relax a spec or a rule above";
    if (!texts.count)
        return "\nno single change to the request was found that resolves; change several, or a "
               "recipe";
    return text_format(problem->arena, "\n%s resolves: %s",
                       texts.count > 1 ? "any one of these" : "this",
                       strings_join(problem->arena, texts, " | "));
}

static bool explain_refusal(struct catalog *catalog, const struct request *request,
                            struct budgets *budgets, bool advise, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct problem *problem =
        problem_new(arena, catalog, request, REACH_ALL, &budgets->search, error);
    if (!problem)
        return false;
    // This problem has more recipes than the one that failed, so that the explanation can name
    // them. The extra ones never apply, so it fails too.
    problem_impose(problem, problem->constraints);
    if (budgets->search.cut_short)
        return explain_limit(problem, error);
    constraint_list suspects = blame_failure(problem);
    problem->solver.budget = &budgets->explanation;
    constraint_list culprits = blame_minimal(problem, suspects);
    const char *explanation = explain_failure(problem, culprits);
    return error_set(error, ERROR_FAILED, "%s%s", explanation,
                     advise ? advice(problem, culprits) : "");
}

static bool add_older_releases(struct arena *arena, struct catalog *catalog,
                               struct budgets *budgets, struct graph *graph, struct error *error)
{
    struct request request = build_against_request(arena, graph);
    struct graph older;
    enum outcome outcome = answer_request(arena, catalog, &request, budgets, false, &older, error);
    if (outcome != OUTCOME_NO_ANSWER)
        return outcome == OUTCOME_ANSWER && build_against_merge(arena, graph, &older, error);
    explain_refusal(catalog, &request, budgets, false, error);
    return error_set(error, error->kind,
                     "%s\nthe stack must compile against what build_against names; name a later "
                     "release there",
                     error->text);
}

static bool check_flavours(struct arena *arena, const struct catalog *catalog,
                           const struct graph *graph, struct error *error)
{
    FOR_EACH (node, graph->nodes) {
        if (!(*node)->identity.flavour.count || (*node)->external)
            continue;
        const char *name = text_format(arena, "%s%s", graph->request->variant,
                                       flavour_suffix(arena, (*node)->identity.flavour));
        if (catalog_has_variant(catalog, name))
            return error_set(error, ERROR_INPUT,
                             "this flavour's RPMs would end in -%s, as the variant %s's do; use "
                             "that variant, or rename it with '-' in place of '_'",
                             name, name);
    }
    return true;
}

// Solves the request once, names the nodes, and adds the releases of `build_against`.
static bool solve_and_name(struct arena *arena, struct catalog *catalog,
                           const struct request *request, const struct request *variant_request,
                           struct budgets *budgets, struct graph *graph, struct error *error)
{
    *graph = (struct graph){.request = request};
    enum outcome outcome = answer_request(arena, catalog, request, budgets, true, graph, error);
    if (outcome == OUTCOME_ERROR || !spelling_check(catalog, request, graph, error))
        return false;
    if (outcome == OUTCOME_NO_ANSWER)
        return explain_refusal(catalog, request, budgets, true, error);
    return flavours_assign(arena, catalog, variant_request, budgets, graph, error) &&
           check_flavours(arena, catalog, graph, error) && names_assign(arena, graph, error) &&
           (!request->build_against.count ||
            add_older_releases(arena, catalog, budgets, graph, error));
}

static struct request *copy_of(struct arena *arena, const struct request *request)
{
    struct request *copy = NEW(arena, struct request);
    *copy = request_copy(arena, request);
    return copy;
}

// With build_against, a package's newest release may lie outside the range that its dependents
// accept. The request is then solved again, within those ranges.
static bool solve_within_ranges(struct arena *arena, struct catalog *catalog,
                                const struct request *request,
                                const struct request *variant_request, struct budgets *budgets,
                                struct graph *graph, struct error *error)
{
    if (!solve_and_name(arena, catalog, request, variant_request, budgets, graph, error))
        return false;
    if (!request->build_against.count)
        return true;
    struct request *narrowed = copy_of(arena, request);
    struct graph narrowed_graph;
    AUTO_ERROR struct error ignored = {0}; // edge_ranges_check gives the clearer message
    if (edge_ranges_narrow(arena, graph, narrowed) &&
        solve_and_name(arena, catalog, narrowed, variant_request, budgets, &narrowed_graph,
                       &ignored))
        *graph = narrowed_graph;
    return !budgets->search.cut_short || error_set(error, ignored.kind, "%s", ignored.text);
}

// An external of unknown version is taken to have the version of the oldest node class.
static bool assume_oldest_externals(struct arena *arena, struct catalog *catalog,
                                    const struct request *request,
                                    const struct request *variant_request, struct budgets *budgets,
                                    struct graph *graph, struct error *error)
{
    node_list first_answer = graph->nodes;
    FOR_EACH (node, first_answer) {
        if (!node_is_unbound(*node))
            continue;
        struct class_copy oldest = classes_oldest_copy(arena, request, *node);
        if (!oldest.class)
            continue;
        struct request *assumed = copy_of(arena, request);
        struct external *external = request_external(arena, assumed, (*node)->external->name);
        external->version = oldest.installed->version;
        external->epoch = external->epoch ? external->epoch : oldest.installed->epoch;
        external->origin = oldest.class->origin;
        request = assumed;
        if (!solve_within_ranges(arena, catalog, request, variant_request, budgets, graph, error))
            return error_set(error, error->kind, "%s cannot serve every node class: %s\n%s",
                             request->variant, class_copy_text(arena, &oldest), error->text);
    }
    return true;
}

bool resolve(struct arena *arena, struct catalog *catalog, const struct request *request,
             const struct request *variant_request, struct graph *graph, struct error *error)
{
    struct budgets budgets = budgets_full();
    return solve_within_ranges(arena, catalog, request, variant_request, &budgets, graph, error) &&
           assume_oldest_externals(arena, catalog, request, variant_request, &budgets, graph,
                                   error) &&
           classes_check(arena, graph, error) && edge_ranges_check(arena, graph, error) &&
           base_merge(arena, graph, error);
}
