#include "resolve/reachable.h"

#include "model/base.h"
#include "resolve/edge_ends.h"
#include "resolve/spelling.h"

struct walk {
    struct problem *problem;
    enum reach reach;
    package_list queue; // the packages whose `depends` must be looked at again
};

static void look_again(struct walk *walk, struct package_state *package)
{
    if (!package->waiting)
        PUSH(walk->problem->arena, walk->queue, package);
    package->waiting = true;
}

static const struct external *external_for(struct problem *problem, const struct recipe *recipe,
                                           const struct identity *identity)
{
    const struct external *external = external_of(problem->request, identity);
    if (external)
        return external;
    if (recipe->releases.count)
        return NULL;
    struct external *unbound = NEW(problem->arena, struct external);
    unbound->name = recipe->name;
    return unbound;
}

static void add_features(struct problem *problem, struct package_state *package)
{
    strings names = recipe_feature_names(problem->arena, package->recipe);
    FOR_EACH (name, names)
        PUSH(problem->arena, package->features, {.name = *name});
    FOR_EACH (declared, package->recipe->features) {
        struct feature_state *feature = package_feature(package, declared->name);
        feature->reachable[declared->default_on] = true;
        // A feature counts as off in a release that does not declare it.
        feature->reachable[false] |= !range_is_any(declared->when.range) ||
                                     !spec_fits_target(&declared->when, &problem->request->target);
    }
}

static void note_switches(struct package_state *package, requested_specs switches, bool on)
{
    FOR_EACH (requested, switches) {
        struct feature_state *feature = package_feature(package, requested->spec.name);
        if (!feature)
            continue;
        feature->turned[on].asked = feature->reachable[on] = true;
        feature->refused[true] |= !on;
    }
}

static bool note_spec(struct problem *problem, struct package_state *package,
                      const struct requested_spec *requested, struct error *error)
{
    if (!recipe_check_features(package->recipe, &requested->spec, requested->origin, error))
        return false;
    package->asked = range_intersect(problem->arena, package->asked, requested->spec.range);
    FOR_EACH (setting, requested->spec.features) {
        struct feature_state *feature = package_feature(package, setting->name);
        feature->turned[setting->on].asked = feature->reachable[setting->on] = true;
        feature->refused[!setting->on] = true;
    }
    return true;
}

static bool note_constraints(struct problem *problem, struct package_state *package,
                             struct error *error)
{
    FOR_EACH (requested, problem->request->constraints)
        if (package_is_bound_by(problem, package, requested) &&
            !note_spec(problem, package, requested, error))
            return false;
    return true;
}

static struct package_state *add_package(struct problem *problem, const char *id,
                                         const struct identity *identity,
                                         const struct recipe *recipe)
{
    struct arena *arena = problem->arena;
    struct package_state *package = NEW(arena, struct package_state);
    *package = (struct package_state){
        .identity = *identity,
        .id = id,
        .recipe = recipe,
        .index = problem->packages.count,
        .asked = identity_series(arena, identity),
        .needs = NEW_ARRAY(arena, struct need *, recipe->depends.count),
    };
    add_features(problem, package);
    PUSH(arena, problem->packages, package);
    map_put(arena, &problem->by_id, id, package);
    package_list *nodes = map_get(&problem->by_name, recipe->name);
    if (!nodes) {
        nodes = NEW(arena, package_list);
        map_put(arena, &problem->by_name, recipe->name, nodes);
    }
    PUSH(arena, *nodes, package);
    return package;
}

static struct package_state *load(struct walk *walk, const struct identity *identity,
                                  struct origin wanted_at, struct error *error)
{
    struct problem *problem = walk->problem;
    const struct request *request = problem->request;
    const char *id = identity_id(problem->arena, identity);
    struct package_state *package = problem_package(problem, id);
    if (package)
        return package;
    const struct recipe *recipe =
        catalog_recipe(problem->catalog, identity->package, wanted_at, error);
    if (!recipe)
        return NULL;
    package = add_package(problem, id, identity, recipe);
    package->external = external_for(problem, recipe, identity);
    package->compiler = request_compiler(request, identity->compiler);
    note_switches(package, request->with, true);
    note_switches(package, request->without, false);
    look_again(walk, package);
    return note_constraints(problem, package, error) ? package : NULL;
}

static bool load_root(struct walk *walk, const struct requested_spec *root, struct error *error)
{
    const struct request *request = walk->problem->request;
    if (!spelling_check_compiler(request, &root->spec, root->origin, error))
        return false;
    struct identity identity = own_identity(request, &root->spec);
    struct package_state *package = load(walk, &identity, root->origin, error);
    if (!package)
        return false;
    package->present.asked = true;
    return note_spec(walk->problem, package, root, error);
}

// The base has met this node's own needs, and nothing about the node needs a cause.
static bool load_fixed(struct problem *problem, const struct node *node, struct error *error)
{
    const char *id = base_node_id(problem->arena, problem->request->base, node);
    struct package_state *package = add_package(problem, id, &node->identity, node->recipe);
    package->fixed = node;
    package->external = node->external;
    package->compiler = node->compiler;
    package->present.asked = true;
    FOR_EACH (feature, package->features)
        feature->turned[false].asked = feature->turned[true].asked = true;
    return note_constraints(problem, package, error);
}

static bool may_be_active(const struct walk *walk, const struct package_state *package,
                          const struct rule *rule)
{
    if (!package_passes_tests(walk->problem, package, &rule->when) ||
        (package->external && rule->kind == EDGE_BUILD))
        return false;
    if (walk->reach == REACH_ALL)
        return true;
    FOR_EACH (setting, rule->when.features) {
        const struct feature_state *feature = package_feature(package, setting->name);
        if (!feature->reachable[setting->on] || feature->refused[setting->on])
            return false;
    }
    return range_is_any(package->asked) ||
           range_intersect(walk->problem->arena, package->asked, rule->when.range).count;
}

// The nodes that could meet a `depends`; none on failure.
static package_list load_ends(struct walk *walk, struct package_state *from,
                              const struct rule *rule, struct error *error)
{
    struct problem *problem = walk->problem;
    struct arena *arena = problem->arena;
    package_list found = {0};
    if (text_equal(rule->spec.name, from->recipe->name)) {
        PUSH(arena, found, from);
        return found;
    }
    const struct recipe *recipe =
        catalog_recipe(problem->catalog, rule->spec.name, rule->origin, error);
    if (!recipe)
        return found;
    edge_end_list ends = edge_ends(arena, problem->request, recipe, from->identity.compiler);
    FOR_EACH (end, ends) {
        struct package_state *to =
            end->fixed
                ? problem_package(problem, base_node_id(arena, problem->request->base, end->fixed))
                : load(walk, &end->identity, rule->origin, error);
        if (!to)
            return (package_list){0};
        PUSH(arena, found, to);
    }
    return found;
}

static struct slot_choice *choice_among(struct arena *arena, const struct package_state *from,
                                        package_list ends)
{
    for (size_t i = 0; i < from->recipe->depends.count; i++) {
        struct slot_choice *choice = from->needs[i] ? from->needs[i]->choice : NULL;
        if (choice && choice->options.items[0].to == ends.items[0])
            return choice;
    }
    struct slot_choice *choice = NEW(arena, struct slot_choice);
    FOR_EACH (to, ends)
        PUSH(arena, choice->options, {*to, variable_new(arena, 2)});
    return choice;
}

static void add_dependency(struct walk *walk, struct need *need, struct package_state *to)
{
    struct arena *arena = walk->problem->arena;
    struct dependency *dependency = NEW(arena, struct dependency);
    *dependency = (struct dependency){.need = need, .to = to};
    PUSH(arena, need->dependencies, dependency);
    if (to != need->from)
        PUSH(arena, to->present.causes, dependency);
    FOR_EACH (setting, need->rule->spec.features) {
        struct feature_state *feature = package_feature(to, setting->name);
        PUSH(arena, feature->turned[setting->on].causes, dependency);
        if (!feature->reachable[setting->on] && !to->fixed)
            look_again(walk, to);
        feature->reachable[setting->on] = true;
    }
}

static struct need *follow(struct walk *walk, struct package_state *from, const struct rule *rule,
                           struct error *error)
{
    struct arena *arena = walk->problem->arena;
    package_list ends = load_ends(walk, from, rule, error);
    if (!ends.count)
        return NULL;
    FOR_EACH (to, ends)
        if (!recipe_check_features((*to)->recipe, &rule->spec, rule->origin, error))
            return NULL;
    struct need *need = NEW(arena, struct need);
    *need = (struct need){.rule = rule, .from = from};
    FOR_EACH (to, ends)
        need->each = need->each || (rule->each && (*to)->identity.slot);
    if (ends.count > 1) {
        need->choice = choice_among(arena, from, ends);
        PUSH(arena, need->choice->needs, need);
    }
    FOR_EACH (to, ends)
        add_dependency(walk, need, *to);
    return need;
}

static bool follow_all(struct walk *walk, struct package_state *package, struct error *error)
{
    package->waiting = false;
    for (size_t i = 0; i < package->recipe->depends.count; i++) {
        const struct rule *rule = &package->recipe->depends.items[i];
        if (package->needs[i] || !may_be_active(walk, package, rule))
            continue;
        AUTO_ERROR struct error ignored = {0};
        package->needs[i] =
            follow(walk, package, rule, walk->reach == REACH_ALL ? &ignored : error);
        if (!package->needs[i] && walk->reach != REACH_ALL)
            return false;
    }
    return true;
}

static bool check_conflicts(const struct problem *problem, struct error *error)
{
    FOR_EACH (package, problem->packages) {
        FOR_EACH (rule, (*package)->recipe->conflicts) {
            package_list others = problem_nodes_of(problem, rule->spec.name);
            FOR_EACH (other, others)
                if (!recipe_check_features((*other)->recipe, &rule->spec, rule->origin, error))
                    return false;
        }
    }
    return true;
}

bool reach_packages(struct problem *problem, enum reach reach, struct error *error)
{
    struct walk walk = {.problem = problem, .reach = reach};
    FOR_EACH (root, problem->request->roots)
        if (!load_root(&walk, root, error))
            return false;
    node_list in_base = problem->request->base ? problem->request->base->nodes : (node_list){0};
    FOR_EACH (node, in_base)
        if (!(*node)->identity.build_only && !load_fixed(problem, *node, error))
            return false;
    for (size_t i = 0; i < walk.queue.count; i++)
        if (!follow_all(&walk, walk.queue.items[i], error))
            return false;
    return reach == REACH_ALL || check_conflicts(problem, error);
}
