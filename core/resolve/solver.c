#include "resolve/solver.h"

// What some kinds of work cost, in steps of the budget. Storing a literal is dear, so that the
// budget also limits memory.
enum {
    STEPS_TO_ASK = 50,
    STEPS_TO_NARROW = 10,
    STEPS_TO_TRACE = 4,
    STEPS_TO_WATCH = 10,
    STEPS_TO_STORE = 30
};
// A search looks for pigeonholes after this many dead ends, and again at each multiple.
enum { FIRST_PATIENCE = 50, PATIENCE_FACTOR = 4 };

static struct narrowing *step_at(const struct solver *solver, size_t number)
{
    return &solver->trail.items[number - 1];
}

static const value_word *domain_before(const struct solver *solver, size_t number)
{
    return solver->saved.items + step_at(solver, number)->saved;
}

static void move_candidate(struct solver *solver, struct variable *variable)
{
    variable->value = set_first(variable->domain);
    if (!variable->unchecked)
        PUSH(solver->arena, solver->unchecked, variable);
    if (!variable->moved)
        PUSH(solver->arena, solver->moved, variable);
    variable->unchecked = variable->moved = true;
}

static void narrow(struct solver *solver, struct literal literal, const struct clause *reason,
                   const void *assumption)
{
    struct variable *variable = literal.variable;
    PUSH(solver->arena, solver->trail,
         {literal, reason, assumption, solver->level, variable->last_step, solver->saved.count, 0});
    variable->last_step = solver->trail.count;
    solver->budget->used += STEPS_TO_NARROW + variable->width;
    for (size_t i = 0; i < variable->width; i++) {
        PUSH(solver->arena, solver->saved, variable->domain[i]);
        variable->domain[i] &= literal.values[i];
    }
    if (!set_has(variable->domain, variable->value))
        move_candidate(solver, variable);
}

static void undo_step(struct solver *solver)
{
    const value_word *before = domain_before(solver, solver->trail.count);
    const struct narrowing *step = step_at(solver, solver->trail.count--);
    struct variable *variable = step->literal.variable;
    for (size_t i = 0; i < variable->width; i++)
        variable->domain[i] = before[i];
    variable->last_step = step->previous;
    solver->saved.count = step->saved;
    if (solver->propagated > solver->trail.count)
        solver->propagated = solver->trail.count;
}

static void back_to_level(struct solver *solver, size_t level)
{
    while (solver->trail.count && step_at(solver, solver->trail.count)->level > level)
        undo_step(solver);
    solver->level = level;
}

// As literal_possible, at a cost that follows the size of the variable.
static bool is_open(struct solver *solver, struct literal literal)
{
    solver->budget->used += 1 + literal.variable->width / 4;
    return literal_possible(literal);
}

// Counts the clause's literals that are still possible, but stops at two. `first` receives the
// first of them.
static int count_open(struct solver *solver, const struct clause *clause, struct literal *first)
{
    int open = 0;
    for (size_t i = 0; i < clause->count && open < 2; i++)
        if (is_open(solver, clause->literals[i]) && !open++)
            *first = clause->literals[i];
    return open;
}

static bool is_certain(struct literal literal)
{
    return set_within(literal.variable->domain, literal.values, literal.variable->width);
}

static void swap_literals(struct clause *clause, size_t left, size_t right)
{
    struct literal was_left = clause->literals[left];
    clause->literals[left] = clause->literals[right];
    clause->literals[right] = was_left;
}

// Learnt clauses are many and long, so each is watched by only its first two literals: a clause
// forces nothing while two literals are possible. Returns true if the variable's literal has become
// impossible and another has taken over its watch.
static bool pass_watch(struct solver *solver, struct clause *clause,
                       const struct variable *variable)
{
    if (clause->literals[0].variable == variable)
        swap_literals(clause, 0, 1);
    if (is_open(solver, clause->literals[1]) || is_certain(clause->literals[0]))
        return false;
    for (size_t i = 2; i < clause->count; i++, solver->budget->used++) {
        if (is_open(solver, clause->literals[i])) {
            swap_literals(clause, 1, i);
            PUSH(solver->arena, clause->literals[1].variable->watchers, clause);
            return true;
        }
    }
    return false;
}

static const struct clause *propagate_learnt(struct solver *solver, struct variable *variable)
{
    for (size_t i = 0; i < variable->watchers.count;) {
        struct clause *clause = variable->watchers.items[i];
        solver->budget->used += STEPS_TO_WATCH;
        if (pass_watch(solver, clause, variable)) {
            variable->watchers.items[i] = variable->watchers.items[--variable->watchers.count];
            continue;
        }
        i++;
        if (literal_possible(clause->literals[1]) || is_certain(clause->literals[0]))
            continue;
        if (!literal_possible(clause->literals[0]))
            return clause;
        narrow(solver, clause->literals[0], clause, NULL);
    }
    return NULL;
}

// Narrows the variable of each clause that has only one possible literal left, until nothing
// changes. Returns a clause that can no longer hold, or NULL.
static const struct clause *propagate(struct solver *solver)
{
    while (solver->propagated < solver->trail.count && !budget_refuses(solver->budget)) {
        struct variable *variable = step_at(solver, ++solver->propagated)->literal.variable;
        if (variable->last_step > solver->propagated)
            continue; // the later step will look at the same clauses
        FOR_EACH (clause, variable->clauses) {
            struct literal only;
            int open = count_open(solver, *clause, &only);
            if (!open)
                return *clause;
            if (open == 1 && !is_certain(only))
                narrow(solver, only, *clause, NULL);
        }
        const struct clause *broken = propagate_learnt(solver, variable);
        if (broken)
            return broken;
    }
    return NULL;
}

// For a literal that is no longer possible: the step that removed the last of its values.
static size_t step_that_ended(const struct solver *solver, struct literal literal)
{
    size_t number = literal.variable->last_step;
    while (!sets_meet(domain_before(solver, number), literal.values, literal.variable->width)) {
        number = step_at(solver, number)->previous;
        solver->budget->used += 1 + literal.variable->width / 4;
    }
    solver->budget->used += STEPS_TO_TRACE;
    return number;
}

// The literal of the learnt clause that became impossible last: its index, and the step that did
// it.
struct latest {
    size_t index, step;
    size_t level;
    // The same for the literal that became impossible before it.
    size_t next_index, next_step, next_level;
};

static struct latest latest_learnt(const struct solver *solver)
{
    struct latest latest = {0};
    for (size_t i = 0; i < solver->learnt.count; i++) {
        size_t step = step_that_ended(solver, solver->learnt.items[i]);
        size_t level = step_at(solver, step)->level;
        if (step > latest.step)
            latest = (struct latest){i, step, level, latest.index, latest.step, latest.level};
        else if (step > latest.next_step)
            latest = (struct latest){latest.index, latest.step, latest.level, i, step, level};
    }
    return latest;
}

// In the clause being learnt, replaces a literal with the causes of the step that made it
// impossible.
static void resolve_with(struct solver *solver, size_t index, const struct narrowing *step)
{
    literal_list *learnt = &solver->learnt;
    solver->budget->used += STEPS_TO_STORE + step->reason->count;
    learnt->items[index] = literal_both(solver->arena, learnt->items[index], step->literal);
    for (size_t i = 0; i < step->reason->count; i++)
        if (step->reason->literals[i].variable != step->literal.variable)
            PUSH(solver->arena, *learnt, step->reason->literals[i]);
    clause_merge(solver->arena, learnt);
}

// Stores the clause being learnt, with its two latest literals first, as its watches.
static const struct clause *keep_learnt(struct solver *solver, struct latest latest)
{
    struct clause *clause = clause_new(solver->arena, &solver->learnt);
    solver->budget->used += STEPS_TO_STORE * clause->count;
    solver->dead_ends++;
    for (size_t i = 0; i < clause->count; i++) {
        struct variable *variable = clause->literals[i].variable;
        variable->dead_ends += step_at(solver, variable->last_step)->level > 0;
    }
    if (clause->count < 2)
        return clause;
    swap_literals(clause, 0, latest.index);
    swap_literals(clause, 1, latest.next_index ? latest.next_index : latest.index);
    PUSH(solver->arena, clause->literals[0].variable->watchers, clause);
    PUSH(solver->arena, clause->literals[1].variable->watchers, clause);
    return clause;
}

// Learns a clause that forbids this dead end. Then undoes guesses, back to the first level at which
// the new clause forces a step. Returns false if no guess caused the dead end, which means that
// there is no solution, or if the budget has run out.
static bool learn(struct solver *solver, const struct clause *broken)
{
    literal_list *learnt = &solver->learnt;
    learnt->count = 0;
    for (size_t i = 0; i < broken->count; i++)
        PUSH(solver->arena, *learnt, broken->literals[i]);
    struct latest latest = latest_learnt(solver);
    while (latest.level && latest.next_level == latest.level) {
        if (budget_refuses(solver->budget))
            return false;
        resolve_with(solver, latest.index, step_at(solver, latest.step));
        latest = latest_learnt(solver);
    }
    const struct clause *clause = keep_learnt(solver, latest);
    if (!latest.level) {
        solver->failed_clause = clause;
        return false;
    }
    back_to_level(solver, latest.next_level);
    narrow(solver, clause->literals[0], clause, NULL);
    return true;
}

// Decides whether the holes are valid for this search. No guess may be in force. Returns false if
// a learnt clause shows that, with these holes, there is no solution.
static bool start_counting(struct solver *solver)
{
    const struct clause *premise = pigeonholes_premise(solver->holes);
    struct literal only, valid = premise->literals[0];
    int open = count_open(solver, premise, &only);
    solver->counting = open == 1 && only.variable == valid.variable;
    if (solver->counting && !is_certain(valid))
        narrow(solver, valid, premise, NULL);
    if (!open)
        solver->failed_clause = premise;
    return open;
}

// A search with many dead ends may be trying every way to put pigeons into too few holes.
static bool look_for_holes(struct solver *solver)
{
    bool has_holes = solver->counting && solver->patience == FIRST_PATIENCE;
    solver->patience *= PATIENCE_FACTOR;
    if (has_holes)
        return true;
    back_to_level(solver, 0);
    solver->holes =
        pigeonholes_find(solver->arena, solver->pigeons, solver->attempts++, solver->budget);
    return start_counting(solver);
}

// Draws all consequences, and learns from each dead end. Returns false if there is no solution.
static bool settle(struct solver *solver)
{
    for (;;) {
        const struct clause *broken = propagate(solver);
        if (budget_refuses(solver->budget))
            return false;
        if (!broken && solver->counting)
            broken = pigeonholes_check(solver->holes, solver->budget);
        if (!broken && solver->dead_ends < solver->patience)
            return true;
        if (broken ? !learn(solver, broken) : !look_for_holes(solver))
            return false;
    }
}

// Changes the candidate until it meets the clause. If several literals are possible, the first is
// tried as a guess. Returns false if there is no solution.
static bool repair(struct solver *solver, const struct clause *clause)
{
    for (solver->budget->used += clause->count; !clause_holds(clause);) {
        struct literal first;
        int open = count_open(solver, clause, &first);
        solver->level += open > 1;
        if (open)
            narrow(solver, first, open > 1 ? NULL : clause, NULL);
        if ((!open && !learn(solver, clause)) || !settle(solver))
            return false;
    }
    return true;
}

static bool repair_all(struct solver *solver)
{
    for (size_t next = 0; next < solver->unchecked.count; next++) {
        struct variable *variable = solver->unchecked.items[next];
        variable->unchecked = false;
        for (size_t i = 0; i < variable->clauses.count; i++)
            if (!repair(solver, variable->clauses.items[i]))
                return false;
    }
    solver->unchecked.count = 0;
    return true;
}

bool solver_assume(struct solver *solver, struct literal literal, const void *assumption)
{
    if (budget_refuses(solver->budget))
        return false;
    if (!literal_possible(literal)) {
        solver->failed_clause = NULL;
        solver->failed_assumption =
            (struct narrowing){.literal = literal, .assumption = assumption};
        return false;
    }
    narrow(solver, literal, NULL, assumption);
    solver->failed_clause = propagate(solver);
    return !solver->failed_clause && !solver->budget->cut_short;
}

bool solver_satisfy(struct solver *solver)
{
    solver->budget->used += STEPS_TO_ASK;
    solver->dead_ends = solver->attempts = 0;
    solver->patience = FIRST_PATIENCE;
    if (solver->holes && solver->unchecked.count && (!start_counting(solver) || !settle(solver)))
        return false;
    while (solver->unchecked.count) {
        if (!repair_all(solver) || budget_refuses(solver->budget))
            return false;
        const struct clause *veto = solver->veto ? solver->veto(solver->context) : NULL;
        if (veto && !repair(solver, veto))
            return false;
    }
    back_to_level(solver, 0);
    FOR_EACH (variable, solver->moved) {
        (*variable)->solved = (*variable)->value;
        (*variable)->moved = false;
    }
    solver->moved.count = 0;
    return true;
}

size_t solver_mark(const struct solver *solver)
{
    return solver->trail.count;
}

void solver_retract(struct solver *solver, size_t mark)
{
    while (solver->trail.count > mark)
        undo_step(solver);
    FOR_EACH (variable, solver->moved) {
        (*variable)->value = (*variable)->solved;
        (*variable)->moved = (*variable)->unchecked = false;
    }
    solver->level = solver->moved.count = solver->unchecked.count = 0;
}

bool solver_allows(struct solver *solver, struct literal literal)
{
    if (literal_holds(literal))
        return true;
    size_t mark = solver_mark(solver);
    bool allowed = solver_assume(solver, literal, NULL) && solver_satisfy(solver);
    solver_retract(solver, mark);
    return allowed;
}

typedef VECTOR(size_t) step_numbers;

static void visit(struct solver *solver, size_t number, step_numbers *found)
{
    if (step_at(solver, number)->visit != solver->visit)
        PUSH(solver->arena, *found, number);
    step_at(solver, number)->visit = solver->visit;
}

// Visits each step that removed one of the literal's values from the variable's domain.
static void visit_each_remover(struct solver *solver, struct literal literal, step_numbers *found)
{
    for (size_t number = literal.variable->last_step; number;
         number = step_at(solver, number)->previous) {
        solver->budget->used += literal.variable->width;
        const value_word *before = domain_before(solver, number),
                         *kept = step_at(solver, number)->literal.values;
        for (size_t i = 0; i < literal.variable->width; i++)
            if (before[i] & ~kept[i] & literal.values[i])
                visit(solver, number, found);
    }
}

static void visit_causes(struct solver *solver, const struct clause *clause,
                         const struct variable *except, step_numbers *found)
{
    for (size_t i = 0; i < clause->count; i++) {
        struct literal literal = clause->literals[i];
        if (literal.variable == except)
            continue;
        // If the variable's last step is an assumption that rules out the literal by itself, blame
        // only that. Earlier steps would make the explanation longer.
        const struct narrowing *last = step_at(solver, literal.variable->last_step);
        if (!last->reason &&
            !sets_meet(last->literal.values, literal.values, literal.variable->width))
            visit(solver, literal.variable->last_step, found);
        else
            visit_each_remover(solver, literal, found);
    }
}

assumption_list solver_blame(struct solver *solver)
{
    assumption_list blamed = {0};
    step_numbers found = {0};
    if (solver->budget->cut_short)
        return blamed;
    solver->visit++;
    if (solver->failed_clause) {
        visit_causes(solver, solver->failed_clause, NULL, &found);
    } else {
        PUSH(solver->arena, blamed, solver->failed_assumption.assumption);
        visit_each_remover(solver, solver->failed_assumption.literal, &found);
    }
    for (size_t i = 0; i < found.count; i++) {
        const struct narrowing *step = step_at(solver, found.items[i]);
        if (step->reason)
            visit_causes(solver, step->reason, step->literal.variable, &found);
        else
            PUSH(solver->arena, blamed, step->assumption);
    }
    return blamed;
}
