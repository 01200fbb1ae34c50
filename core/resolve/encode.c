#include "resolve/encode.h"

#include "model/base.h"
#include "resolve/circular_causes.h"
#include "resolve/domain.h"
#include "resolve/encode_slots.h"

static void add_spec(struct encoder *encoder, const struct package_state *package,
                     const struct requested_spec *requested, enum constraint_kind kind)
{
    struct constraint constraint = {
        .kind = kind, .origin = requested->origin, .package = package, .requested = requested};
    struct literal dropped = add_constraint(encoder, constraint);
    require(encoder, dropped, kind == CONSTRAINT_ROOT ? dropped : absent(encoder, package), package,
            &requested->spec);
}

static void add_specs(struct encoder *encoder)
{
    const struct problem *problem = encoder->problem;
    FOR_EACH (root, problem->request->roots) {
        const char *id = spec_id(encoder->arena, &root->spec);
        add_spec(encoder, problem_package(problem, id), root, CONSTRAINT_ROOT);
    }
    FOR_EACH (requested, problem->request->constraints) {
        package_list nodes = problem_nodes_of(problem, requested->spec.name);
        FOR_EACH (package, nodes)
            if (package_is_bound_by(problem, *package, requested))
                add_spec(encoder, *package, requested, CONSTRAINT_CONSTRAIN);
    }
}

static void add_with(struct encoder *encoder, const struct requested_spec *requested)
{
    struct literal dropped = add_constraint(
        encoder, (struct constraint){
                     .kind = CONSTRAINT_WITH, .origin = requested->origin, .requested = requested});
    literal_list somewhere = {0};
    PUSH(encoder->arena, somewhere, dropped);
    FOR_EACH (package, encoder->problem->packages) {
        const struct feature_state *feature = package_feature(*package, requested->spec.name);
        if (!feature || (*package)->fixed)
            continue;
        struct literal on = literal_flag(feature->variable, true);
        allow(encoder, dropped);
        add_either(encoder, on, literal_not(encoder->arena, feature->declared));
        PUSH(encoder->arena, somewhere, on);
    }
    clause_add(encoder->arena, &somewhere);
}

static void add_without(struct encoder *encoder, const struct requested_spec *requested)
{
    struct literal dropped =
        add_constraint(encoder, (struct constraint){.kind = CONSTRAINT_WITHOUT,
                                                    .origin = requested->origin,
                                                    .requested = requested});
    FOR_EACH (package, encoder->problem->packages) {
        if ((*package)->fixed)
            continue;
        if (package_feature(*package, requested->spec.name))
            add_either(encoder, dropped, feature_is(*package, requested->spec.name, false));
        if (identity_is_named(&(*package)->identity, requested->spec.name))
            add_either(encoder, dropped, absent(encoder, *package));
    }
}

static void add_external(struct encoder *encoder, const struct package_state *package)
{
    const struct external *external = package->external;
    if (!external || !external->version)
        return;
    allow(encoder, add_constraint(encoder, (struct constraint){.kind = CONSTRAINT_EXTERNAL,
                                                               .origin = external->origin,
                                                               .package = package,
                                                               .version = external->version}));
    add_either(
        encoder, absent(encoder, package),
        literal_is(encoder->arena, package->variable, package_value(package, external->version)));
}

static void add_fixed(struct encoder *encoder, struct package_state *package)
{
    struct arena *arena = encoder->arena;
    const struct node *node = package->fixed;
    struct origin origin = base_node_origin(encoder->problem->request->base, node);
    package->unfixed = add_constraint(
        encoder,
        (struct constraint){.kind = CONSTRAINT_BASE, .origin = origin, .package = package});
    add_either(encoder, package->unfixed,
               node_is_unbound(node)
                   ? package_within(arena, package, node->range)
                   : literal_is(arena, package->variable, package_value(package, node->version)));
    FOR_EACH (feature, package->features)
        add_either(encoder, package->unfixed,
                   literal_flag(feature->variable, settings_on(node->features, feature->name)));
}

// Sets the literals that tell whether a need applies. If its `when` tests features, that takes a
// new variable, which is 1 exactly when the `when` holds.
static void define_need(struct encoder *encoder, struct need *need)
{
    const struct spec *when = &need->rule->when;
    if (!when->features.count) {
        need->applies = package_within(encoder->arena, need->from, when->range);
        need->idle = literal_not(encoder->arena, need->applies);
        return;
    }
    need->applies = literal_flag(variable_new(encoder->arena, 2), true);
    need->idle = literal_flag(need->applies.variable, false);
    require(encoder, need->idle, need->idle, need->from, when);
    allow(encoder, need->applies);
    allow_mismatch(encoder, need->from, when);
    end_clause(encoder);
}

static void require_cause(struct encoder *encoder, const struct effect *effect)
{
    FOR_EACH (literal, effect->unless)
        allow(encoder, *literal);
    FOR_EACH (dependency, effect->causes)
        allow(encoder, (*dependency)->active);
    end_clause(encoder);
}

// The line that declares the feature for the newest of these versions. With no versions, the
// feature's first declaration.
static struct origin declared_at(const struct encoder *encoder, const struct package_state *package,
                                 const char *name, struct literal versions)
{
    if (!literal_is_empty(versions))
        return recipe_feature(package->recipe, name,
                              package_version(package, set_first(versions.values)),
                              &encoder->problem->request->target)
            ->origin;
    const struct feature *feature = package->recipe->features.items;
    while (!text_equal(feature->name, name))
        feature++;
    return feature->origin;
}

static void add_default(struct encoder *encoder, const struct package_state *package,
                        struct feature_state *feature, bool on, struct literal versions)
{
    struct effect *change = &feature->turned[!on];
    if (change->asked || literal_is_empty(versions))
        return;
    struct constraint constraint = {.kind = CONSTRAINT_DEFAULT,
                                    .origin =
                                        declared_at(encoder, package, feature->name, versions),
                                    .package = package,
                                    .feature = {feature->name, on}};
    PUSH(encoder->arena, change->unless, add_constraint(encoder, constraint));
    PUSH(encoder->arena, change->unless, literal_flag(feature->variable, on));
    PUSH(encoder->arena, change->unless, literal_not(encoder->arena, versions));
    require_cause(encoder, change);
}

static void add_feature(struct encoder *encoder, const struct package_state *package,
                        struct feature_state *feature)
{
    struct arena *arena = encoder->arena;
    struct literal off = literal_flag(feature->variable, false),
                   present = literal_not(arena, absent(encoder, package));
    add_either(encoder, off, present);
    if (!set_within(present.values, feature->declared.values, package->variable->width)) {
        struct constraint constraint = {
            .kind = CONSTRAINT_DECLARED,
            .origin = declared_at(encoder, package, feature->name, feature->declared),
            .package = package,
            .feature = {.name = feature->name}};
        allow(encoder, add_constraint(encoder, constraint));
        add_either(encoder, off, feature->declared);
    }
    add_default(encoder, package, feature, true, feature->default_on);
    add_default(encoder, package, feature, false,
                literal_both(arena, feature->declared, literal_not(arena, feature->default_on)));
}

static struct literal add_rule(struct encoder *encoder, const struct package_state *package,
                               const struct rule *rule, enum constraint_kind kind)
{
    return add_constraint(
        encoder, (struct constraint){
                     .kind = kind, .origin = rule->origin, .package = package, .rule = rule});
}

// The nodes that a `conflicts` may be about. The base has settled the conflicts among its own.
static package_list conflict_objects(struct encoder *encoder, struct package_state *package,
                                     const struct rule *rule)
{
    package_list nodes = problem_nodes_of(encoder->problem, rule->spec.name), objects = {0};
    bool own_name = text_equal(rule->spec.name, package->recipe->name), all_fixed = package->fixed;
    FOR_EACH (other, nodes) {
        AUTO_ERROR struct error misspelt = {0};
        if ((own_name && *other != package) ||
            !package_passes_tests(encoder->problem, *other, &rule->spec) ||
            !recipe_check_features((*other)->recipe, &rule->spec, rule->origin, &misspelt))
            continue;
        PUSH(encoder->arena, objects, *other);
        all_fixed = all_fixed && (*other)->fixed;
    }
    return all_fixed ? (package_list){0} : objects;
}

static void add_conflict(struct encoder *encoder, struct package_state *package,
                         const struct rule *rule)
{
    package_list objects = conflict_objects(encoder, package, rule);
    if (!objects.count || !package_passes_tests(encoder->problem, package, &rule->when))
        return;
    struct literal dropped = add_rule(encoder, package, rule, CONSTRAINT_CONFLICTS);
    if (objects.count > 1) {
        encode_conflict_with_several(encoder, dropped, package, rule, objects);
        return;
    }
    allow(encoder, dropped);
    allow_mismatch(encoder, objects.items[0], &rule->spec);
    allow_mismatch(encoder, package, &rule->when);
    end_clause(encoder);
}

static void add_need(struct encoder *encoder, struct need *need)
{
    need->dropped = add_rule(encoder, need->from, need->rule, CONSTRAINT_DEPENDS);
    FOR_EACH (dependency, need->dependencies)
        require(encoder, need->dropped, (*dependency)->inactive, (*dependency)->to,
                &need->rule->spec);
}

static void add_package(struct encoder *encoder, struct package_state *package)
{
    if (!package->present.asked) {
        PUSH(encoder->arena, package->present.unless, absent(encoder, package));
        require_cause(encoder, &package->present);
    }
    FOR_EACH (feature, package->features)
        add_feature(encoder, package, feature);
    for (size_t i = 0; i < package->recipe->depends.count; i++)
        if (package->needs[i])
            add_need(encoder, package->needs[i]);
    FOR_EACH (rule, package->recipe->conflicts)
        add_conflict(encoder, package, rule);
}

static void encode_problem(struct problem *problem)
{
    struct encoder encoder = {.problem = problem, .arena = problem->arena};
    add_specs(&encoder);
    FOR_EACH (requested, problem->request->with)
        add_with(&encoder, requested);
    FOR_EACH (requested, problem->request->without)
        add_without(&encoder, requested);
    FOR_EACH (package, problem->packages) {
        if ((*package)->fixed)
            add_fixed(&encoder, *package);
        else
            add_external(&encoder, *package);
        for (size_t i = 0; i < (*package)->recipe->depends.count; i++)
            if ((*package)->needs[i])
                define_need(&encoder, (*package)->needs[i]);
        encode_edge_ends(&encoder, *package);
    }
    loads_create(&encoder);
    FOR_EACH (package, problem->packages)
        add_package(&encoder, *package);
    FOR_EACH (package, problem->packages)
        encode_process(&encoder, *package);
}

// Readies the solver once the problem is encoded, and charges the budget for that encoding.
static void ready_solver(struct problem *problem, struct budget *budget)
{
    enum { STEPS_TO_ENCODE = 400, STEPS_TO_LIST = 10 };
    problem->solver.budget = budget;
    budget->used += STEPS_TO_ENCODE * (problem->constraints.count + problem->packages.count);
    FOR_EACH (package, problem->packages) {
        budget->used += STEPS_TO_LIST * (*package)->variable->size;
        PUSH(problem->arena, problem->solver.pigeons, (*package)->variable);
    }
}

struct problem *problem_new(struct arena *arena, struct catalog *catalog,
                            const struct request *request, enum reach reach, struct budget *budget,
                            struct error *error)
{
    struct problem *problem = NEW(arena, struct problem);
    problem->arena = problem->solver.arena = arena;
    problem->catalog = catalog;
    problem->request = request;
    if (!reach_packages(problem, reach, error))
        return NULL;
    domains_create(problem);
    encode_problem(problem);
    circular_causes_forbid(problem);
    ready_solver(problem, budget);
    return problem;
}
