#include "resolve/blame.h"

static int by_number(const void *left, const void *right)
{
    size_t first = (*(const struct constraint *const *)left)->number,
           second = (*(const struct constraint *const *)right)->number;
    return (first > second) - (first < second);
}

constraint_list blame_failure(struct problem *problem)
{
    assumption_list blamed = solver_blame(&problem->solver);
    constraint_list constraints = {0};
    FOR_EACH (assumption, blamed)
        PUSH(problem->arena, constraints, *assumption);
    SORT(constraints, by_number);
    return constraints;
}

static constraint_list part_of(constraint_list list, size_t from, size_t to)
{
    return (constraint_list){.items = list.items + from, .count = to - from};
}

// Junker's QuickXplain algorithm. On entry, the solver's assumptions have a solution, and adding
// all the suspects leaves none. Adds to `needed` the suspects that the failure depends on. Each
// call halves the suspects, so the recursion stays shallow.
static void add_needed(struct problem *problem, constraint_list suspects, constraint_list *needed)
{
    if (!suspects.count || problem->solver.budget->cut_short)
        return;
    if (suspects.count == 1) {
        PUSH(problem->arena, *needed, suspects.items[0]);
        return;
    }
    size_t mark = solver_mark(&problem->solver), half = suspects.count / 2, had = needed->count;
    constraint_list early = part_of(suspects, 0, half);
    if (problem_impose(problem, early))
        add_needed(problem, part_of(suspects, half, suspects.count), needed);
    solver_retract(&problem->solver, mark);
    if (needed->count == had || problem_impose(problem, part_of(*needed, had, needed->count)))
        add_needed(problem, early, needed);
    solver_retract(&problem->solver, mark);
}

constraint_list blame_minimal(struct problem *problem, constraint_list suspects)
{
    constraint_list needed = {0};
    solver_retract(&problem->solver, 0);
    add_needed(problem, suspects, &needed);
    return problem->solver.budget->cut_short ? suspects : needed;
}
