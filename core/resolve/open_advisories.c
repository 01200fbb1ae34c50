#include "resolve/open_advisories.h"

#include "resolve/domain.h"

struct search {
    struct problem *problem;
    const struct package_state *package;
    struct node node; // has only the features that advisories depend on
    advisory_list open;
};

static void add_features(struct search *search, const struct spec *when)
{
    FOR_EACH (feature, when->features)
        if (!settings_find(search->node.features, feature->name) &&
            package_feature(search->package, feature->name))
            PUSH(search->problem->arena, search->node.features, *feature);
}

static void collect_open(struct search *search)
{
    struct arena *arena = search->problem->arena;
    advisory_list advisories = advisories_find(arena, &search->node, search->problem->request);
    FOR_EACH (found, advisories)
        if (found->state == ADVISORY_OPEN)
            PUSH(arena, search->open, *found);
}

// Assumes the literal, and then visits each combination of the features from `next` on that some
// solution has. The request and the defaults nearly always leave only one.
static void visit(struct search *search, struct literal literal, size_t next)
{
    struct solver *solver = &search->problem->solver;
    size_t mark = solver_mark(solver);
    bool possible = solver_assume(solver, literal, search) && solver_satisfy(solver);
    if (possible && next == search->node.features.count) {
        collect_open(search);
    } else if (possible) {
        struct setting *setting = &search->node.features.items[next];
        const struct feature_state *feature = package_feature(search->package, setting->name);
        for (int on = 0; on < 2; on++) {
            setting->on = on;
            visit(search, literal_flag(feature->variable, on), next + 1);
        }
    }
    solver_retract(solver, mark);
}

advisory_list open_advisories(struct problem *problem, const struct package_state *package,
                              size_t value)
{
    const struct recipe *recipe = package->recipe;
    struct search search = {.problem = problem,
                            .package = package,
                            .node = {.identity = package->identity,
                                     .recipe = recipe,
                                     .compiler = package->compiler,
                                     .version = package_version(package, value),
                                     .target = &problem->request->target}};
    bool in_range = false;
    FOR_EACH (advisory, recipe->advisories)
        if (range_contains(advisory->when.range, search.node.version)) {
            in_range = true;
            add_features(&search, &advisory->when);
        }
    FOR_EACH (patch, recipe->patches)
        if (patch->fixes.count)
            add_features(&search, &patch->when);
    if (in_range)
        visit(&search, literal_is(problem->arena, package->variable, value), 0);
    return search.open;
}
