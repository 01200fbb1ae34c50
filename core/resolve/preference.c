#include "resolve/preference.h"

#include "model/version.h"
#include "resolve/blame.h"
#include "resolve/domain.h"
#include "resolve/lock_before_slots.h"
#include "resolve/open_advisories.h"

struct chooser {
    struct problem *problem;
    struct solver *solver;
    constraint_list *obstacles;
    package_list order; // the packages known to be in the answer, breadth-first
    bool *ordered;      // by package index: whether it is in `order`
    bool *has_version;  // by package index: whether its version is chosen
    // The needs of those packages, in the order in which the recipes declare them.
    need_states ahead;
    // Needs that may or may not apply. Later choices will decide.
    need_states doubtful;
    size_t next_need, next_release, next_postponed, next_features;
};

static struct constraint *choice(struct chooser *chooser, enum constraint_kind kind,
                                 const struct package_state *package, size_t value)
{
    struct problem *problem = chooser->problem;
    return constraint_new(
        problem,
        (struct constraint){.kind = kind,
                            .literal = literal_is(problem->arena, package->variable, value),
                            .package = package,
                            .version = package_version(package, value)});
}

// Fixes a choice for good. solver_allows has just allowed the choice, so this cannot fail.
static void commit(struct chooser *chooser, const struct constraint *constraint)
{
    solver_assume(chooser->solver, constraint->literal, constraint);
}

static bool allows_value(struct chooser *chooser, const struct package_state *package, size_t value)
{
    return set_has(package->variable->domain, value) &&
           solver_allows(chooser->solver,
                         literal_is(chooser->problem->arena, package->variable, value));
}

// Records the constraints that rule out the package's newest release, to explain the choice later.
static void note_obstacles(struct chooser *chooser, const struct package_state *package)
{
    const struct constraint *newest = choice(chooser, CONSTRAINT_CHOSEN, package, NEWEST);
    size_t mark = solver_mark(chooser->solver);
    if (!problem_impose(chooser->problem, (constraint_list){.items = &newest, .count = 1}))
        chooser->obstacles[package->index] = blame_failure(chooser->problem);
    solver_retract(chooser->solver, mark);
}

// The newest version that some solution still has; ABSENT if no solution has the package.
static size_t newest_allowed(struct chooser *chooser, const struct package_state *package)
{
    for (size_t value = NEWEST; value < package->variable->size; value++) {
        if (allows_value(chooser, package, value))
            return value;
        if (value == NEWEST && !package->external && package->passed_over != NEWEST &&
            !chooser->obstacles[package->index].count)
            note_obstacles(chooser, package);
    }
    return ABSENT;
}

enum fault_level { NO_ADVISORY, MINOR_ADVISORY, SERIOUS_ADVISORY };

struct release_faults {
    enum fault_level level;
    const char *advisory; // the name of an advisory at that level
};

static struct release_faults faults_of(struct chooser *chooser, const struct package_state *package,
                                       size_t value)
{
    struct release_faults worst = {NO_ADVISORY, NULL};
    advisory_list open = open_advisories(chooser->problem, package, value);
    FOR_EACH (found, open) {
        enum fault_level level =
            advisory_bars_publishing(found) ? SERIOUS_ADVISORY : MINOR_ADVISORY;
        if (level > worst.level)
            worst = (struct release_faults){level, found->advisory->name};
    }
    return worst;
}

// The newest of the allowed versions that have the lowest fault level; ABSENT if none is allowed.
static size_t best_allowed(struct chooser *chooser, struct package_state *package)
{
    size_t newest = newest_allowed(chooser, package), best = newest;
    if (newest == ABSENT || package->external)
        return newest;
    struct release_faults of_newest = faults_of(chooser, package, newest);
    enum fault_level lowest = of_newest.level;
    for (size_t value = newest + 1; lowest != NO_ADVISORY && value < package->variable->size;
         value++) {
        if (!allows_value(chooser, package, value))
            continue;
        enum fault_level level = faults_of(chooser, package, value).level;
        if (level < lowest) {
            lowest = level;
            best = value;
        }
    }
    if (best != newest) {
        package->passed_over = newest;
        package->passed_over_for = of_newest.advisory;
    }
    // The solver's candidate must have the version that the caller commits to.
    allows_value(chooser, package, best);
    return best;
}

// Fixes the version that a package has if it is in the answer. A lock or an update never brings a
// package into the answer.
static void hold_if_present(struct chooser *chooser, enum constraint_kind kind,
                            const struct package_state *package, size_t value)
{
    struct arena *arena = chooser->problem->arena;
    struct constraint *held = choice(chooser, kind, package, value);
    held->literal =
        literal_either(arena, held->literal, literal_is(arena, package->variable, ABSENT));
    commit(chooser, held);
}

static void prefer_update(struct chooser *chooser, struct package_state *package)
{
    size_t value = package->external || package->fixed ? ABSENT : best_allowed(chooser, package);
    if (value != ABSENT)
        hold_if_present(chooser, CONSTRAINT_CHOSEN, package, value);
}

// Fixes whether the edge goes to `option`, for the reason that it goes to `end`.
static void commit_option(struct chooser *chooser, enum constraint_kind kind,
                          const struct slot_choice *choice, const struct slot_option *option,
                          const struct slot_option *end)
{
    struct constraint constraint = {.kind = kind,
                                    .literal = literal_flag(option->taken, option == end),
                                    .package = choice->needs.items[0]->from,
                                    .other = end->to};
    commit(chooser, constraint_new(chooser->problem, constraint));
}

// The choice that a locked slot is about; NULL if there is none, or if it may be an `each` edge.
static const struct slot_choice *locked_choice(const struct problem *problem,
                                               const struct locked_slot *locked)
{
    const struct package_state *from = problem_package(problem, locked->from);
    const struct slot_choice *choice = NULL;
    for (size_t i = 0; from && i < from->recipe->depends.count; i++) {
        const struct rule *rule = &from->recipe->depends.items[i];
        if (!text_equal(rule->spec.name, locked->package))
            continue;
        if (rule->each)
            return NULL;
        choice = from->needs[i] ? from->needs[i]->choice : choice;
    }
    return choice;
}

// Rules out the edge's other slots, so that the lock never makes the edge exist.
static void prefer_locked_slot(struct chooser *chooser, const struct locked_slot *locked)
{
    const struct slot_choice *choice = locked_choice(chooser->problem, locked);
    if (!choice)
        return;
    FOR_EACH (end, choice->options) {
        if (!text_equal(end->to->identity.slot, locked->slot) ||
            !solver_allows(chooser->solver, literal_flag(end->taken, true)))
            continue;
        FOR_EACH (option, choice->options)
            if (option != end)
                commit_option(chooser, CONSTRAINT_LOCKED, choice, option, end);
    }
}

static void prefer_locked_version(struct chooser *chooser, const struct locked_version *locked)
{
    const struct package_state *package = problem_package(chooser->problem, locked->name);
    size_t value = package && !package->external ? package_value(package, locked->version) : ABSENT;
    if (value != ABSENT && allows_value(chooser, package, value))
        hold_if_present(chooser, CONSTRAINT_LOCKED, package, value);
}

static void prefer_updates_then_lock(struct chooser *chooser)
{
    const struct request *request = chooser->problem->request;
    FOR_EACH (name, request->updates)
        FOR_EACH (package, chooser->problem->packages)
            if (identity_is_named(&(*package)->identity, *name))
                prefer_update(chooser, *package);
    struct inherited_lock inherited = lock_before_slots(chooser->problem);
    FOR_EACH (locked, request->locked)
        prefer_locked_version(chooser, locked);
    FOR_EACH (locked, inherited.versions)
        prefer_locked_version(chooser, locked);
    FOR_EACH (locked, request->locked_slots)
        prefer_locked_slot(chooser, locked);
    FOR_EACH (locked, inherited.slots)
        prefer_locked_slot(chooser, locked);
}

static void add_to_order(struct chooser *chooser, struct package_state *package)
{
    if (chooser->ordered[package->index])
        return;
    chooser->ordered[package->index] = true;
    if (package->fixed)
        return;
    PUSH(chooser->problem->arena, chooser->order, package);
    for (size_t i = 0; i < package->recipe->depends.count; i++)
        if (package->needs[i])
            PUSH(chooser->problem->arena, chooser->ahead, package->needs[i]);
}

struct ranked_option {
    const struct slot_option *option;
    const char *newest; // the newest version that its node can still have
};

// The request's own nodes come before the base's, then newer before older, then in the order of the
// request.
static int by_rank(const void *left, const void *right)
{
    const struct ranked_option *first = left, *second = right;
    if (!first->option->to->fixed != !second->option->to->fixed)
        return first->option->to->fixed ? 1 : -1;
    int newer = version_compare(second->newest, first->newest);
    return newer ? newer : (first->option > second->option) - (first->option < second->option);
}

// Takes every slot that can still be taken, best first. Unless the edge is an `each` edge, the
// first rules out the others.
static void settle_slots(struct chooser *chooser, struct slot_choice *choice)
{
    VECTOR(struct ranked_option) ranked = {0};
    FOR_EACH (option, choice->options) {
        size_t value = NEWEST;
        while (value < option->to->variable->size && !allows_value(chooser, option->to, value))
            value++;
        if (value < option->to->variable->size)
            PUSH(chooser->problem->arena, ranked, {option, package_version(option->to, value)});
    }
    SORT(ranked, by_rank);
    FOR_EACH (next, ranked) {
        if (!solver_allows(chooser->solver, literal_flag(next->option->taken, true)))
            continue;
        commit_option(chooser, CONSTRAINT_CHOSEN, choice, next->option, next->option);
        add_to_order(chooser, next->option->to);
    }
    choice->settled = true;
}

static void settle_version(struct chooser *chooser, struct package_state *package)
{
    if (!chooser->has_version[package->index])
        commit(chooser,
               choice(chooser, CONSTRAINT_CHOSEN, package, best_allowed(chooser, package)));
    chooser->has_version[package->index] = true;
}

static bool is_open_each_edge(struct chooser *chooser, const struct need *need)
{
    return need->each && need->choice && !need->choice->settled &&
           solver_allows(chooser->solver, need->applies);
}

static bool awaits_each_edge(struct chooser *chooser, const struct package_state *package)
{
    FOR_EACH (dependency, package->present.causes)
        if (is_open_each_edge(chooser, (*dependency)->need))
            return true;
    return false;
}

// A slot's newest release may be too new for an `each` edge. An older release is then better than a
// missing plugin, so these edges are settled before the slot's version. Returns false if one of
// them cannot be settled yet.
static bool settle_each_edges_to(struct chooser *chooser, const struct package_state *package)
{
    if (!awaits_each_edge(chooser, package))
        return true;
    for (size_t i = 0; i < chooser->ahead.count; i++) {
        const struct need *need = chooser->ahead.items[i];
        bool reaches = false;
        FOR_EACH (dependency, need->dependencies)
            reaches = reaches || (*dependency)->to == package;
        if (!reaches || !is_open_each_edge(chooser, need))
            continue;
        settle_version(chooser, need->from);
        if (!solver_allows(chooser->solver, need->idle))
            settle_slots(chooser, need->choice);
    }
    return !awaits_each_edge(chooser, package);
}

// Each of the next four functions makes one choice, and returns false if it has none left to make.

static bool choose_version(struct chooser *chooser)
{
    while (chooser->next_release < chooser->order.count) {
        struct package_state *package = chooser->order.items[chooser->next_release++];
        if (!package_is_unbound(package) && settle_each_edges_to(chooser, package)) {
            settle_version(chooser, package);
            return true;
        }
    }
    return false;
}

static bool choose_postponed_version(struct chooser *chooser)
{
    while (chooser->next_postponed < chooser->order.count) {
        struct package_state *package = chooser->order.items[chooser->next_postponed++];
        if (!chooser->has_version[package->index]) {
            settle_version(chooser, package);
            return true;
        }
    }
    return false;
}

// Follows the first need that applies in every remaining solution, and adds its nodes to `order`.
static bool follow_need(struct chooser *chooser)
{
    need_states *doubtful = &chooser->doubtful;
    const struct need *found = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < doubtful->count || (!found && chooser->next_need < chooser->ahead.count);
         i++) {
        if (i == doubtful->count)
            PUSH(chooser->problem->arena, *doubtful, chooser->ahead.items[chooser->next_need++]);
        struct need *need = doubtful->items[i];
        bool followed = need->choice ? need->choice->settled
                                     : chooser->ordered[need->dependencies.items[0]->to->index];
        if (followed || !literal_possible(need->applies))
            continue;
        if (!found && !solver_allows(chooser->solver, need->idle))
            found = need;
        else
            doubtful->items[kept++] = need;
    }
    doubtful->count = kept;
    if (found && found->choice)
        settle_slots(chooser, found->choice);
    else if (found)
        add_to_order(chooser, found->dependencies.items[0]->to);
    return found;
}

// Fixes the features of one package. The chosen versions nearly always decide them; where they do
// not, the default wins.
static bool settle_features(struct chooser *chooser)
{
    if (chooser->next_features == chooser->order.count)
        return false;
    const struct package_state *package = chooser->order.items[chooser->next_features++];
    FOR_EACH (feature, package->features) {
        bool usual = literal_holds(feature->default_on);
        bool on = solver_allows(chooser->solver, literal_flag(feature->variable, usual)) == usual;
        commit(chooser,
               constraint_new(chooser->problem,
                              (struct constraint){.kind = CONSTRAINT_CHOSEN,
                                                  .literal = literal_flag(feature->variable, on),
                                                  .package = package,
                                                  .feature = {feature->name, on}}));
    }
    return true;
}

constraint_list *choose_answer(struct problem *problem)
{
    struct chooser chooser = {
        .problem = problem,
        .solver = &problem->solver,
        .obstacles = NEW_ARRAY(problem->arena, constraint_list, problem->packages.count),
        .has_version = NEW_ARRAY(problem->arena, bool, problem->packages.count),
        .ordered = NEW_ARRAY(problem->arena, bool, problem->packages.count),
    };
    prefer_updates_then_lock(&chooser);
    FOR_EACH (root, problem->request->roots)
        add_to_order(&chooser, problem_package(problem, spec_id(problem->arena, &root->spec)));
    // An external of unknown version is decided after the packages that are built, so that it never
    // keeps one of them from its newest release.
    while (choose_version(&chooser) || follow_need(&chooser) ||
           choose_postponed_version(&chooser) || settle_features(&chooser)) {
    }
    return chooser.obstacles;
}
