#include "resolve/encode_slots.h"

#include "model/base.h"

static struct literal new_flag(struct encoder *encoder)
{
    return literal_flag(variable_new(encoder->arena, 2), true);
}

static struct literal negation(struct encoder *encoder, struct literal literal)
{
    return literal_not(encoder->arena, literal);
}

// Lets the clause being written be met by the need's edge being an `each` edge.
static void allow_each(struct encoder *encoder, const struct need *need)
{
    for (size_t i = 0; i < need->from->recipe->depends.count; i++) {
        const struct need *other = need->from->needs[i];
        if (other && other->each && text_equal(other->rule->spec.name, need->rule->spec.name))
            allow(encoder, other->applies);
    }
}

// An edge goes to a node only while one of its needs applies. Only an `each` edge goes to several.
static void limit_choice(struct encoder *encoder, const struct slot_choice *choice)
{
    FOR_EACH (option, choice->options) {
        struct literal passed_over = literal_flag(option->taken, false);
        allow(encoder, passed_over);
        FOR_EACH (need, choice->needs)
            allow(encoder, (*need)->applies);
        end_clause(encoder);
        for (const struct slot_option *earlier = choice->options.items; earlier < option;
             earlier++) {
            allow(encoder, passed_over);
            allow(encoder, literal_flag(earlier->taken, false));
            allow_each(encoder, choice->needs.items[0]);
            end_clause(encoder);
        }
    }
}

static void define_dependencies(struct encoder *encoder, const struct need *need)
{
    if (!need->choice) {
        need->dependencies.items[0]->active = need->applies;
        need->dependencies.items[0]->inactive = need->idle;
        return;
    }
    for (size_t i = 0; i < need->dependencies.count; i++) {
        struct dependency *dependency = need->dependencies.items[i];
        struct variable *taken = need->choice->options.items[i].taken;
        dependency->active = new_flag(encoder);
        dependency->inactive = negation(encoder, dependency->active);
        add_either(encoder, dependency->inactive, need->applies);
        add_either(encoder, dependency->inactive, literal_flag(taken, true));
        allow(encoder, dependency->active);
        add_either(encoder, literal_flag(taken, false), need->idle);
    }
    FOR_EACH (dependency, need->dependencies)
        allow(encoder, (*dependency)->active);
    allow(encoder, need->idle);
    end_clause(encoder);
    if (need == need->choice->needs.items[0])
        limit_choice(encoder, need->choice);
}

void encode_edge_ends(struct encoder *encoder, const struct package_state *package)
{
    for (size_t i = 0; i < package->recipe->depends.count; i++)
        if (package->needs[i])
            define_dependencies(encoder, package->needs[i]);
}

// Whether the need may bring its dependency into the dependent's process.
static bool may_load(const struct need *need)
{
    return !need->each && (need->rule->kind == EDGE_LINK || need->rule->kind == EDGE_DLOPEN);
}

static const struct load *load_of(const struct package_state *process,
                                  const struct package_state *loaded)
{
    FOR_EACH (load, process->loads)
        if (load->package == loaded)
            return load;
    return NULL;
}

// Notes that `process` may load the node. Every package that may load `process` gets the same note.
static void add_load(struct encoder *encoder, struct package_state *process, struct load load)
{
    package_list queue = {0};
    PUSH(encoder->arena, process->loads, load);
    PUSH(encoder->arena, queue, process);
    for (size_t next = 0; next < queue.count; next++)
        FOR_EACH (dependency, queue.items[next]->present.causes) {
            struct package_state *from = (*dependency)->need->from;
            if (!may_load((*dependency)->need) || load_of(from, load.package))
                continue;
            PUSH(encoder->arena, from->loads, {load.package, new_flag(encoder)});
            PUSH(encoder->arena, queue, from);
        }
}

// What a node of the base loads is known already.
static void add_fixed_loads(struct encoder *encoder, struct package_state *package)
{
    const struct problem *problem = encoder->problem;
    node_list libraries = node_process(encoder->arena, package->fixed);
    FOR_EACH (library, libraries) {
        if (problem_nodes_of(problem, (*library)->recipe->name).count < 2)
            continue;
        const char *id = base_node_id(encoder->arena, problem->request->base, *library);
        struct load load = {problem_package(problem, id), new_flag(encoder)};
        add_either(encoder, package->unfixed, load.loaded);
        add_load(encoder, package, load);
    }
}

void loads_create(struct encoder *encoder)
{
    FOR_EACH (each, encoder->problem->packages) {
        struct package_state *package = *each;
        if (problem_nodes_of(encoder->problem, package->recipe->name).count > 1)
            add_load(encoder, package,
                     (struct load){package, negation(encoder, absent(encoder, package))});
        if (package->fixed)
            add_fixed_loads(encoder, package);
    }
}

// A process loads whatever its libraries load.
static void inherit_loads(struct encoder *encoder, const struct dependency *dependency)
{
    const struct need *need = dependency->need;
    FOR_EACH (load, dependency->to->loads) {
        allow(encoder, need->dropped);
        allow(encoder, load_of(need->from, load->package)->loaded);
        allow(encoder, dependency->inactive);
        allow(encoder, negation(encoder, load->loaded));
        allow_each(encoder, need);
        end_clause(encoder);
    }
}

static void load_at_most_one(struct encoder *encoder, const struct package_state *process,
                             package_list nodes)
{
    literal_list unloaded = {0};
    FOR_EACH (package, nodes) {
        const struct load *load = load_of(process, *package);
        if (load)
            PUSH(encoder->arena, unloaded, negation(encoder, load->loaded));
    }
    if (unloaded.count < 2)
        return;
    struct constraint constraint = {
        .kind = CONSTRAINT_PROCESS, .package = process, .other = nodes.items[0]};
    struct literal dropped = add_constraint(encoder, constraint);
    for (size_t later = 1; later < unloaded.count; later++)
        for (size_t earlier = 0; earlier < later; earlier++) {
            allow(encoder, dropped);
            add_either(encoder, unloaded.items[later], unloaded.items[earlier]);
        }
}

void encode_process(struct encoder *encoder, const struct package_state *package)
{
    for (size_t i = 0; i < package->recipe->depends.count; i++) {
        const struct need *need = package->needs[i];
        if (!need || !may_load(need))
            continue;
        FOR_EACH (dependency, need->dependencies)
            if ((*dependency)->to != package)
                inherit_loads(encoder, *dependency);
    }
    strings done = {0};
    FOR_EACH (load, package->loads) {
        const char *name = load->package->recipe->name;
        if (!strings_have(done, name))
            load_at_most_one(encoder, package, problem_nodes_of(encoder->problem, name));
        strings_add_once(encoder->arena, &done, name);
    }
}

// For each way in which `user` could use `used`, the literal which says that it does not.
static literal_list ways_to_avoid(struct encoder *encoder, const struct package_state *user,
                                  const struct package_state *used)
{
    literal_list ways = {0};
    const struct load *load = load_of(user, used);
    if (load)
        PUSH(encoder->arena, ways, negation(encoder, load->loaded));
    FOR_EACH (dependency, used->present.causes)
        if ((*dependency)->need->from == user)
            PUSH(encoder->arena, ways, (*dependency)->inactive);
    return ways;
}

void encode_conflict_with_several(struct encoder *encoder, struct literal dropped,
                                  const struct package_state *package, const struct rule *rule,
                                  package_list objects)
{
    literal_list spared = {0}; // each holds only if its node is in the graph and does not fit
    FOR_EACH (object, objects) {
        struct literal flag = new_flag(encoder), unset = negation(encoder, flag);
        PUSH(encoder->arena, spared, flag);
        add_either(encoder, unset, negation(encoder, absent(encoder, *object)));
        allow(encoder, unset);
        allow_mismatch(encoder, *object, &rule->spec);
        end_clause(encoder);
    }
    FOR_EACH (object, objects) {
        allow(encoder, dropped);
        FOR_EACH (flag, spared)
            allow(encoder, *flag);
        allow_mismatch(encoder, *object, &rule->spec);
        allow_mismatch(encoder, package, &rule->when);
        end_clause(encoder);
        literal_list ways = ways_to_avoid(encoder, package, *object);
        FOR_EACH (way, ways) {
            allow(encoder, dropped);
            allow(encoder, *way);
            allow_mismatch(encoder, *object, &rule->spec);
            allow_mismatch(encoder, package, &rule->when);
            end_clause(encoder);
        }
    }
}
