#include "pipeline/published_base.h"

#include "util/json.h"

// The parts of a build's inputs that decide what its dependents see. The build root's packages are
// not among them, so an update of the build host does not force a new base on the nodes. Each
// dependency is compared by itself.
static const struct {
    const char *key, *words;
} compared[] = {
    {"node", "other features"}, {"source", "another source"},      {"patches", "other patches"},
    {"steps", "other steps"},   {"environment", "other settings"},
};

static bool same_at(const json_t *one, const json_t *other, const char *key)
{
    const json_t *left = json_object_get(one, key), *right = json_object_get(other, key);
    return left == right || json_equal((json_t *)left, (json_t *)right);
}

// NULL if the release was built as the plan says.
static const char *difference_in_inputs(const struct build *build, const struct record_entry *entry,
                                        bool any_root)
{
    const char *recorded = entry->details->build_inputs;
    if (!recorded)
        return NULL; // format 1 has no inputs
    json_auto_t *published = json_loads(recorded, 0, NULL);
    json_auto_t *planned = json_loads(build->inputs, 0, NULL);
    if (!same_at(json_object_get(published, "root"), json_object_get(planned, "root"), "identity"))
        return any_root ? NULL : "another build root (see --sandbox)";
    for (size_t i = 0; i < COUNT_OF(compared); i++)
        if (!same_at(published, planned, compared[i].key))
            return compared[i].words;
    return NULL;
}

static const char *difference(struct arena *arena, const struct build *build,
                              const struct record *record, bool any_root)
{
    const struct node *node = build->node;
    const struct record_entry *entry = record_current(record, node->rpm_name);
    if (!entry)
        return text_format(arena, "%s is not published", node->rpm_name);
    if (!text_equal(entry->version, node->version))
        return text_format(arena, "%s is published at %s, and the base now has %s", entry->name,
                           entry->version, node->version);
    const char *inputs = difference_in_inputs(build, entry, any_root);
    return inputs ? text_format(arena, "%s %s was published with %s", entry->name, entry->version,
                                inputs)
                  : NULL;
}

static strings differences(const struct stack_plan *planned, const struct record *record,
                           bool any_root)
{
    struct arena *arena = planned->project->arena;
    bool *used = NEW_ARRAY(arena, bool, planned->plan.graph->nodes.count);
    FOR_EACH (own, planned->build_host.nodes) {
        node_list closure = (*own)->in_base ? (node_list){0} : node_closure(arena, *own);
        FOR_EACH (dependency, closure)
            used[(*dependency)->index] = true;
    }
    strings lines = {0};
    FOR_EACH (node, planned->build_host.nodes) {
        if (!(*node)->in_base || (*node)->external || !used[(*node)->index])
            continue;
        const char *line =
            difference(arena, planned->plan.builds[(*node)->index], record, any_root);
        if (line)
            PUSH(arena, lines, line);
    }
    return lines;
}

bool published_base_check(const struct stack_plan *planned, const struct repository *base,
                          const struct record *record, bool any_root, struct error *error)
{
    const struct project *project = planned->project;
    const char *variant = project->variant.variant;
    if (!record->packages.count)
        return error_set(error, ERROR_FAILED,
                         "%s builds on %s, and there is no repository in %s\n"
                         "Way out: publish the base first, with `hpcbuild rpm --variant %s` and "
                         "this run's --out and --sandbox",
                         variant, base->variant, base->shown, base->variant);
    strings lines = differences(planned, record, any_root);
    return !lines.count ||
           error_set(error, ERROR_FAILED,
                     "%s would be built on another %s than nodes get from %s\n  %s\n"
                     "Way out: publish the base first, with `hpcbuild rpm --variant %s`, or both "
                     "with `hpcbuild matrix run`; or restore the recipes and the %s that it was "
                     "published with",
                     variant, base->variant, base->shown,
                     strings_join(project->arena, lines, "\n  "), base->variant,
                     lock_path(project->base->lock));
}
