#include "package/compiler_relations.h"

#include "external/rpm_owner.h"
#include "model/version.h"
#include "plan/needs.h"
#include "util/path.h"

static void add_system_packages(struct arena *arena, const struct plan *plan, const char *name,
                                version_range range, relation_list *relations)
{
    need_list needs = {0};
    needs_add(arena, &needs, plan->root, name);
    strings packages = needs_packages(arena, needs, &plan->graph->request->target);
    FOR_EACH (package, packages)
        PUSH(arena, *relations,
             {.name = *package, .range = range, .supplier = SUPPLIER_BUILD_ROOT});
}

// gfortran keeps its module format within a major version. So does a distribution, for all its
// life, and the range therefore never holds back `dnf update`.
static version_range same_major(struct arena *arena, const char *version)
{
    if (!version)
        return (version_range){0};
    const char *major = version_truncate(arena, version, 1);
    return range_between(arena, version_series_start(arena, major),
                         version_series_end(arena, major));
}

// A vendor's `rpm` often has only the run-time libraries. The host's RPM database may know the
// packages of the programs.
static void add_owners(struct arena *arena, const struct node *node, relation_list *relations)
{
    const struct compiler *compiler = node->compiler;
    if (!compiler->found_in || !has_rpm_database(arena, node->target))
        return;
    const char *programs[] = {compiler->cc, node_uses_fortran(node) ? compiler->fc : NULL};
    for (size_t i = 0; i < COUNT_OF(programs) && programs[i]; i++) {
        const char *path = text_format(arena, "%s/bin/%s", compiler->found_in, programs[i]);
        const char *owner = owner_of_file(arena, path).name;
        if (owner)
            PUSH(arena, *relations, {.name = owner, .supplier = SUPPLIER_OUTSIDE});
    }
}

static struct relation runtime_relation(struct arena *arena, const char *rpm)
{
    struct relation relation = relation_from_text(arena, rpm);
    relation.supplier = SUPPLIER_OUTSIDE;
    return relation;
}

struct compiler_rules compiler_rules_gather(struct arena *arena, const struct plan *plan,
                                            const struct node *node)
{
    const struct compiler *compiler = node->compiler;
    struct compiler_rules rules = {
        .prefix = compiler->prefix,
        .runtime_rpm = compiler->rpm,
        .has_wrappers = compiler->name && node->recipe->compiler_bound,
    };
    if (!compiler->name && node_uses_fortran(node))
        add_system_packages(arena, plan, FORTRAN_NEED, same_major(arena, compiler->version),
                            &rules.programs);
    FOR_EACH (name, compiler->system)
        add_system_packages(arena, plan, *name, (version_range){0}, &rules.programs);
    if (compiler->rpm) {
        PUSH(arena, rules.programs, runtime_relation(arena, compiler->rpm));
        add_owners(arena, node, &rules.programs);
    }
    return rules;
}

void compiler_require_runtime(struct package *package, struct subpackage *subpackage)
{
    const char *rpm = package->source->rules.compiler.runtime_rpm;
    if (rpm)
        package_relate(package, subpackage, REQUIRES, runtime_relation(package->arena, rpm));
}

static bool has_fortran_module(const struct subpackage *subpackage)
{
    FOR_EACH (file, subpackage->files)
        if ((*file)->type == FILE_REGULAR && text_ends((*file)->path, ".mod"))
            return true;
    return false;
}

void compiler_relations_add(struct package *package)
{
    const struct compiler_rules *rules = &package->source->rules.compiler;
    // The files of a compiler from the build root do not show which package needs its `rpm`.
    if (!rules->prefix)
        compiler_require_runtime(package, package_main(package));
    FOR_EACH (subpackage, package->subpackages) {
        bool is_devel = text_equal((*subpackage)->suffix, SUFFIX_DEVEL);
        if (!has_fortran_module(*subpackage) && !(is_devel && rules->has_wrappers))
            continue;
        // Every node installs the main package, and a compute node need not have a compiler.
        enum relation_kind kind = (*subpackage)->suffix ? REQUIRES : RECOMMENDS;
        FOR_EACH (relation, rules->programs)
            package_relate(package, *subpackage, kind, *relation);
    }
}
