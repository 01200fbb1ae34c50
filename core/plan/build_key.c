#include "plan/build_key.h"

#include "plan/needs.h"
#include "util/json.h"

// Raise this number when a change to hpcbuild, such as to the sandbox, makes the same inputs give
// other bytes. Every stored build is then made again.
enum { BUILD_RULES = 2 };

static json_t *node_json(const struct node *node)
{
    json_t *object =
        json_pack("{ss ss ss ss}", "name", node->recipe->name, "version", node->version, "dist",
                  node->target->dist, "arch", node->target->arch);
    json_t *features = json_section(object, "features");
    FOR_EACH (feature, node->features)
        json_object_set_new(features, feature->name, json_boolean(feature->on));
    return object;
}

static json_t *source_json(const struct chosen_source *chosen)
{
    json_t *object = json_object();
    json_set_text(object, "digest", chosen->digest);
    json_set_text(object, "inside", chosen->source->inside);
    FOR_EACH (each, chosen->seconds) {
        json_t *second = source_json(each);
        json_object_set_new(second, "unpacked", json_boolean(!each->second->is_copied));
        json_object_set_new(json_section(object, "seconds"), each->second->name, second);
    }
    return object;
}

static json_t *patches_json(const struct build *build)
{
    json_t *digests = json_array();
    FOR_EACH (patch, build->patches)
        json_array_append_new(digests, json_string((*patch)->digest));
    return digests;
}

static json_t *steps_json(step_list steps)
{
    json_t *list = json_array();
    FOR_EACH (step, steps) {
        json_t *object = json_object();
        json_set_text(object, "phase", step->phase);
        json_set_text(object, "script", step->script);
        json_array_append_new(list, object);
    }
    return list;
}

// The sandbox mounts each dependency's files, and the dependency's key identifies those files.
static json_t *dependencies_json(const struct plan *plan, node_list closure)
{
    json_t *object = json_object();
    FOR_EACH (dependency, closure) {
        const struct build *build = plan->builds[node_as_compiled(*dependency)->index];
        json_set_text(object, (*dependency)->id, build->key);
    }
    return object;
}

// The build root's gcc is covered by the root's packages.
static json_t *compiler_json(const struct build *build)
{
    const struct compiler *compiler = build->node->compiler;
    json_t *object = json_object();
    json_set_text(object, "family", compiler_family_name(compiler->family));
    json_set_text(object, "version", compiler->version);
    json_set_text(object, "files", build->compiler_files);
    return object;
}

static json_t *root_json(struct arena *arena, const struct plan *plan,
                         const struct system_packages *installed, const struct build *build)
{
    strings packages = needs_packages(arena, build->system, build->node->target);
    json_t *object = json_object();
    json_object_set_new(object, "etc", json_strings(plan->root->etc));
    json_set_text(object, "identity", plan->root->identity);
    json_object_set_new(object, "isolated", json_boolean(plan->isolated));
    json_object_set_new(object, "packages", json_strings(system_versions(installed, packages)));
    return object;
}

const char *build_key_inputs(struct arena *arena, const struct plan *plan,
                             const struct system_packages *installed, node_list closure,
                             const struct build *build)
{
    json_auto_t *inputs = json_object();
    if (build->node->compiler->name)
        json_object_set_new(inputs, "compiler", compiler_json(build));
    json_object_set_new(inputs, "dependencies", dependencies_json(plan, closure));
    json_object_set_new(inputs, "environment", json_strings(build->environment));
    json_set_text(inputs, "gcc_specs", build->gcc_specs);
    json_object_set_new(inputs, "node", node_json(build->node));
    json_object_set_new(inputs, "patches", patches_json(build));
    json_object_set_new(inputs, "root", root_json(arena, plan, installed, build));
    json_object_set_new(inputs, "rules", json_integer(BUILD_RULES));
    json_object_set_new(inputs, "source", source_json(&build->source));
    json_object_set_new(inputs, "steps", steps_json(build->steps));
    return json_canonical(arena, inputs);
}
