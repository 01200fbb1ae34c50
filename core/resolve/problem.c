#include "resolve/problem.h"

struct package_state *problem_package(const struct problem *problem, const char *id)
{
    return map_get(&problem->by_id, id);
}

package_list problem_nodes_of(const struct problem *problem, const char *name)
{
    const package_list *nodes = map_get(&problem->by_name, name);
    return nodes ? *nodes : (package_list){0};
}

bool package_is_bound_by(const struct problem *problem, const struct package_state *package,
                         const struct requested_spec *constraint)
{
    if (constraint->exact) {
        struct spec own = identity_spec(&package->identity);
        return !package->fixed && spec_same_id(&own, &constraint->spec);
    }
    if (!identity_is_bound_by(&package->identity, &constraint->spec) ||
        identity_is_among(&package->identity, constraint->spared))
        return false;
    // The base's node cannot change. A constraint that means no node of the request's own is
    // checked against it, so that the constraint is never ignored in silence.
    package_list nodes =
        package->fixed ? problem_nodes_of(problem, constraint->spec.name) : (package_list){0};
    FOR_EACH (other, nodes)
        if (!(*other)->fixed && identity_is_bound_by(&(*other)->identity, &constraint->spec))
            return false;
    return true;
}

bool package_passes_tests(const struct problem *problem, const struct package_state *package,
                          const struct spec *spec)
{
    if (spec->compiler_test &&
        (package->external || spec_compiler_fit(spec, package->compiler) != COMPILER_FITS))
        return false;
    return spec_fits_target(spec, &problem->request->target);
}

struct feature_state *package_feature(const struct package_state *package, const char *name)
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

const struct spec *demanded_spec(const struct constraint *constraint)
{
    if (constraint->kind == CONSTRAINT_DEPENDS)
        return &constraint->rule->spec;
    return constraint->package && constraint->requested ? &constraint->requested->spec : NULL;
}
