#include "resolve/problem.h"

#include "resolve/domain.h"
#include "resolve/encode.h"
#include "resolve/loops.h"
#include "resolve/reach.h"

struct problem *problem_new(struct arena *arena, struct catalog *catalog,
                            const struct request *request, enum reach reach, struct error *error)
{
    struct problem *problem = NEW(arena, struct problem);
    problem->arena = problem->solver.arena = arena;
    problem->catalog = catalog;
    problem->request = request;
    if (!reach_packages(problem, reach, error))
        return NULL;
    domains_create(problem);
    encode_problem(problem);
    loops_guard(problem);
    return problem;
}

struct package *problem_package(const struct problem *problem, const char *name)
{
    return map_get(&problem->by_name, name);
}

struct feature_state *package_feature(const struct package *package, const char *name)
{
    FOR_EACH (feature, package->features)
        if (text_equal(feature->name, name))
            return feature;
    return NULL;
}

struct constraint *constraint_new(struct problem *problem, struct constraint constraint)
{
    struct constraint *made = NEW(problem->arena, struct constraint);
    *made = constraint;
    made->number = problem->numbered++;
    return made;
}

bool problem_impose(struct problem *problem, constraint_list constraints)
{
    FOR_EACH (constraint, constraints)
        if (!solver_assume(&problem->solver, (*constraint)->literal, *constraint))
            return false;
    return solver_satisfy(&problem->solver);
}
