#include "plan/planner.h"

#include "external/external.h"
#include "plan/environment.h"
#include "plan/needs.h"
#include "plan/steps.h"
#include "store/store.h"
#include "util/hash.h"
#include "util/path.h"

static void add_mounts(struct arena *arena, const struct plan *plan, const struct node *node,
                       mount_list *mounts)
{
    if (!node->external)
        PUSH(arena, *mounts,
             {build_prefix_on_host(arena, plan->builds[node->index]), node->layout.prefix, false});
    else
        FOR_EACH (mount, node->external->mounts)
            PUSH(arena, *mounts, *mount);
}

static void add_compiler_mounts(struct arena *arena, const struct compiler *compiler,
                                struct build *build)
{
    FOR_EACH (mount, compiler->mounts) {
        bool is_new = true;
        FOR_EACH (earlier, build->mounts)
            is_new &= !text_equal(earlier->target, mount->target);
        if (!is_new)
            continue;
        PUSH(arena, build->mounts, *mount);
        PUSH(arena, build->shipped, *mount);
    }
}

// A prefix has thousands of files, so a run looks at them only once.
static bool fingerprint_compiler(const struct planner *planner, const struct plan *plan,
                                 struct build *build, struct error *error)
{
    const struct compiler *compiler = build->node->compiler;
    struct key_parts *parts = planner->key_parts;
    if (!compiler->found_in)
        return true;
    struct buffer places = {.arena = parts->arena};
    buffer_add(&places, "compiler:%s", compiler->found_in);
    FOR_EACH (mount, compiler->mounts)
        buffer_add(&places, ":%s", mount->source);
    const char *name = buffer_text(&places);
    build->compiler_files = map_get(&parts->known, name);
    if (!build->compiler_files)
        build->compiler_files = compiler_fingerprint(parts->arena, compiler, plan->home, error);
    if (build->compiler_files)
        map_put(parts->arena, &parts->known, name, build->compiler_files);
    return build->compiler_files;
}

const char *planner_log(struct arena *arena, const char *home, const struct request *request,
                        const struct node *node, const char *key)
{
    const char *start = text_format(arena, "%s/logs/%s/%s%s.", home, node->id, request->variant,
                                    flavour_suffix(arena, node->identity.flavour));
    return key ? text_format(arena, "%s%.8s.log", start, key) : start;
}

static bool plan_build(const struct planner *planner, const struct plan *plan, struct build *build,
                       struct error *error)
{
    struct arena *arena = planner->arena;
    const struct node *node = build->node;
    const struct request *request = plan->graph->request;
    AUTO_ARENA struct arena *scratch = arena_new();
    node_list closure = node_closure(scratch, node);
    build->source = planner->sources[node->index];
    build->system = needs_of_node(arena, plan->root, node, build->source.source);
    FOR_EACH (dependency, closure) {
        add_mounts(arena, plan, node_as_compiled(*dependency), &build->mounts);
        add_mounts(arena, plan, *dependency, &build->shipped);
        add_compiler_mounts(arena, (*dependency)->compiler, build);
    }
    add_compiler_mounts(arena, node->compiler, build);
    struct hardening hardening = hardening_of(arena, node);
    build->gcc_specs = hardening.gcc_specs;
    strings environment = {0};
    if (!fingerprint_compiler(planner, plan, build, error) ||
        !steps_plan(arena, planner->catalog, plan->root, build, error) ||
        !environment_for_build(scratch, request, node, &hardening, &environment, error))
        return false;
    FOR_EACH (variable, environment)
        PUSH(arena, build->environment, text_copy(arena, *variable));
    STRINGS_ADD(arena, &build->environment, "DESTDIR=/build/stage",
                text_format(arena, "SOURCE_DATE_EPOCH=%lld", node->release->source_date));
    const char *inputs = build_key_inputs(scratch, plan, planner->installed, closure, build);
    build->key = hash_text(arena, inputs);
    build->inputs = planner->keeps_inputs ? text_copy(arena, inputs) : NULL;
    build->entry = store_path(arena, plan->home, STORE_BUILDS, node->recipe->name, build->key);
    build->tree = path_join(arena, build->entry, "tree");
    build->log = planner_log(arena, plan->home, request, node, build->key);
    return true;
}

// A release that is only built against has the prefix of the shipped one.
static bool same_or_older(const struct node *one, const struct node *other)
{
    // A stack may not be built against a release that its base keeps, so the base's graph decides.
    if (one->in_base && other->in_base) {
        one = one->in_base;
        other = other->in_base;
    }
    return one == other || one->built_against == other || other->built_against == one;
}

// No prefix may lie inside another: a sandbox could not mount both, and both RPMs would own the
// same folders.
static bool prefixes_are_apart(node_list nodes, struct error *error)
{
    FOR_EACH (outer, nodes)
        FOR_EACH (inner, nodes)
            if (!same_or_older(*inner, *outer) && !(*outer)->external &&
                !(*outer)->layout.implicit &&
                path_below((*inner)->layout.prefix, (*outer)->layout.prefix))
                return error_set(error, ERROR_INPUT,
                                 "the prefix of %s, %s, is within that of %s; in the variant, "
                                 "give each `package` a folder of its own",
                                 (*inner)->id, (*inner)->layout.prefix, (*outer)->id);
    return true;
}

// A compiler's prefix is mounted and fingerprinted whole, so it must hold no package that we build.
static bool compilers_are_apart(const struct request *request, node_list nodes, struct error *error)
{
    FOR_EACH (compiler, request->compilers)
        FOR_EACH (each, nodes) {
            const struct node *node = *each;
            if (!compiler->prefix || node->external || node->layout.implicit)
                continue;
            if (path_below(node->layout.prefix, compiler->prefix) ||
                path_below(compiler->prefix, node->layout.prefix))
                return origin_error(error, compiler->origin,
                                    "the compiler's prefix, %s, overlaps that of %s, %s; give "
                                    "each a folder of its own",
                                    compiler->prefix, node->id, node->layout.prefix);
        }
    return true;
}

static bool read_excluded(const struct planner *planner, struct plan *plan, struct error *error)
{
    FOR_EACH (requested, plan->graph->request->without) {
        if (!catalog_has_recipe(planner->catalog, requested->spec.name))
            continue;
        const struct recipe *recipe =
            catalog_recipe(planner->catalog, requested->spec.name, requested->origin, error);
        if (!recipe)
            return false;
        PUSH(planner->arena, plan->excluded, recipe);
    }
    return true;
}

bool planner_run(const struct planner *planner, node_list nodes, struct plan *plan,
                 struct error *error)
{
    FOR_EACH (node, nodes)
        if (planner->dry_run && !(*node)->layout.prefix) // an external with no known place
            (*node)->layout =
                (struct layout){"/unbound", "/unbound", "/unbound", "/unbound", "/unbound", false};
    if (!prefixes_are_apart(nodes, error) ||
        !compilers_are_apart(plan->graph->request, nodes, error) ||
        !read_excluded(planner, plan, error))
        return false;
    plan->builds = NEW_ARRAY(planner->arena, struct build *, plan->graph->nodes.count);
    FOR_EACH (node, nodes) {
        struct build *build = plan->builds[(*node)->index] = NEW(planner->arena, struct build);
        if ((*node)->in_base)
            *build = *plan->base->builds[(*node)->in_base->index];
        build->node = *node;
        if ((*node)->in_base)
            continue;
        if (planner->dry_run && (*node)->external && !(*node)->external->found_in)
            build->key = node_text(planner->arena, *node);
        else if ((*node)->external)
            build->key = external_fingerprint(planner->arena, (*node)->external, plan->home, error);
        if ((*node)->external ? !build->key : !plan_build(planner, plan, build, error))
            return false;
    }
    return true;
}
