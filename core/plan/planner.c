#include "plan/planner.h"

#include "external/external.h"
#include "plan/environment.h"
#include "plan/needs.h"
#include "plan/steps.h"
#include "store/store.h"
#include "util/hash.h"
#include "util/path.h"

// Raise it when the same inputs come to give other bytes, as by a change to the sandbox.
#define BUILD_RULES "1"

static const char *build_key(const struct planner *planner, const struct plan *plan,
                             const struct job *job, node_list closure, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const struct node *node = job->node;
    struct buffer text = {.arena = arena};
    hash_field(&text, "rules", BUILD_RULES);
    hash_field(&text, "name", node->recipe->name);
    hash_field(&text, "version", node->version);
    hash_field(&text, "dist", node->target->dist);
    hash_field(&text, "arch", node->target->arch);
    hash_field(&text, "isolation", plan->isolated ? "bwrap" : "none");
    hash_list(&text, "etc", plan->root->etc);
    hash_field(&text, "source", job->source.digest);
    hash_field(&text, "inside", job->source.source->inside ? job->source.source->inside : "");
    FOR_EACH (feature, node->features)
        hash_field(&text, feature->on ? "with" : "without", feature->name);
    FOR_EACH (patch, job->patches) {
        const char *digest = hash_file(arena, (*patch)->path, error);
        if (!digest)
            return NULL;
        hash_field(&text, "patch", digest);
    }
    FOR_EACH (step, job->steps)
        hash_field(&text, "step", step->script);
    hash_list(&text, "variable", job->environment);
    FOR_EACH (dependency, closure)
        hash_field(&text, "dependency", plan->jobs[node_as_compiled(*dependency)->index]->key);
    hash_field(&text, "root", plan->root->identity);
    hash_list(
        &text, "system",
        system_versions(planner->installed, needs_packages(arena, job->system, node->target)));
    return hash_text(planner->arena, buffer_text(&text));
}

static void add_mounts(struct arena *arena, const struct plan *plan, const struct node *node,
                       mount_list *mounts)
{
    if (!node->external)
        PUSH(arena, *mounts,
             {job_prefix_on_host(arena, plan->jobs[node->index]), node->layout.prefix, false});
    else
        FOR_EACH (mount, node->external->mounts)
            PUSH(arena, *mounts, *mount);
}

const char *planner_log(struct arena *arena, const char *home, const struct request *request,
                        const struct node *node, const char *key)
{
    const char *start = text_format(arena, "%s/logs/%s/%s%s.", home, node->id, request->variant,
                                    flavour_suffix(arena, node->flavour));
    return key ? text_format(arena, "%s%.8s.log", start, key) : start;
}

static bool plan_build(const struct planner *planner, const struct plan *plan, struct job *job,
                       struct error *error)
{
    struct arena *arena = planner->arena;
    const struct node *node = job->node;
    const struct request *request = plan->graph->request;
    node_list closure = node_closure(arena, node);
    job->source = planner->sources[node->index];
    job->system = needs_of_node(arena, plan->root, node, job->source.source);
    FOR_EACH (dependency, closure) {
        add_mounts(arena, plan, node_as_compiled(*dependency), &job->mounts);
        add_mounts(arena, plan, *dependency, &job->shipped);
    }
    if (!steps_plan(arena, planner->catalog, job, error) ||
        !environment_make(arena, request, node, node_libraries(arena, node), closure,
                          &job->environment, error))
        return false;
    STRINGS_ADD(arena, &job->environment, "DESTDIR=/build/stage",
                text_format(arena, "SOURCE_DATE_EPOCH=%lld", node->release->epoch));
    job->key = build_key(planner, plan, job, closure, error);
    if (!job->key)
        return false;
    job->entry = store_path(arena, plan->home, STORE_BUILDS, node->recipe->name, job->key);
    job->tree = path_join(arena, job->entry, "tree");
    job->log = planner_log(arena, plan->home, request, node, job->key);
    return true;
}

// A sandbox could not show both, and their RPMs would own the same folders.
static bool prefixes_are_apart(node_list nodes, struct error *error)
{
    FOR_EACH (outer, nodes)
        FOR_EACH (inner, nodes)
            if ((*inner)->recipe != (*outer)->recipe && !(*outer)->external &&
                !(*outer)->layout.implicit &&
                path_below((*inner)->layout.prefix, (*outer)->layout.prefix))
                return error_set(error, ERROR_INPUT,
                                 "the prefix of %s, %s, is within that of %s; in the variant, "
                                 "give each `package` a folder of its own",
                                 (*inner)->id, (*inner)->layout.prefix, (*outer)->id);
    return true;
}

static bool read_excluded(const struct planner *planner, struct plan *plan, struct error *error)
{
    FOR_EACH (wish, plan->graph->request->without) {
        if (!catalog_has_recipe(planner->catalog, wish->spec.name))
            continue;
        const struct recipe *recipe =
            catalog_recipe(planner->catalog, wish->spec.name, wish->origin, error);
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
        if (planner->provisional && !(*node)->layout.prefix) // an external that is not bound
            (*node)->layout =
                (struct layout){"/unbound", "/unbound", "/unbound", "/unbound", "/unbound", false};
    if (!prefixes_are_apart(nodes, error) || !read_excluded(planner, plan, error))
        return false;
    plan->jobs = NEW_ARRAY(planner->arena, struct job *, plan->graph->nodes.count);
    FOR_EACH (node, nodes) {
        struct job *job = plan->jobs[(*node)->index] = NEW(planner->arena, struct job);
        job->node = *node;
        if (planner->provisional && (*node)->external && !(*node)->external->found_in)
            job->key = node_text(planner->arena, *node);
        else if ((*node)->external)
            job->key = external_fingerprint(planner->arena, (*node)->external, plan->home, error);
        if ((*node)->external ? !job->key : !plan_build(planner, plan, job, error))
            return false;
    }
    return true;
}
