#include "package/bundle.h"

#include "model/version.h"
#include "package/bundle_key.h"
#include "package/ranges.h"

// Settings and stacks have no release to take a date from.
enum { FIXED_DATE = 1704067200 };

static void add_requirement(struct arena *arena, const struct node *node, const struct edge *edge,
                            struct bundle *bundle)
{
    struct requirement requirement = {edge, edge_range(arena, node, edge), {0}};
    FOR_EACH (rule, edge->rules)
        FOR_EACH (feature, (*rule)->spec.features)
            if (feature->on && (*rule)->kind != EDGE_BUILD && !edge->node->external)
                strings_add_once(arena, &requirement.features, feature->name);
    PUSH(arena, bundle->requirements, requirement);
}

static bool requires_directly(const struct node *node, const struct node *other)
{
    FOR_EACH (edge, node->edges)
        if (edge->node == other)
            return edge_at_run_time(edge);
    return false;
}

// A conflict with a direct dependency is a hole in its range instead.
static void add_conflicts(struct arena *arena, const struct node *node, struct bundle *bundle)
{
    node_list closure = node_closure(arena, node);
    FOR_EACH (other, closure) {
        if (!(*other)->rpm_name || requires_directly(node, *other))
            continue;
        version_range refused = refused_range(arena, node, *other);
        FOR_EACH (interval, refused)
            PUSH(arena, bundle->conflicts,
                 range_rpm_text(arena, (*other)->rpm_name, (*other)->epoch,
                                range_between(arena, interval->from, interval->below)));
    }
}

static strings opened_names(struct arena *arena, const struct graph *graph, const struct node *node)
{
    strings names = {0};
    FOR_EACH (dependent, graph->nodes)
        FOR_EACH (edge, (*dependent)->edges)
            FOR_EACH (rule, edge->rules)
                if (edge->node == node && (*rule)->opens)
                    strings_add_once(arena, &names, (*rule)->opens);
    strings_sort(&names);
    return names;
}

static const char *with_flavour(struct arena *arena, const char *name, strings flavour)
{
    return text_format(arena, "%s%s", name, flavour_suffix(arena, flavour));
}

static const char *settings_capability(struct arena *arena, const struct graph *graph,
                                       const struct node *node)
{
    return text_format(arena, "network-%s(%s)", graph->request->variant,
                       with_flavour(arena, node->id, node->flavour));
}

static struct bundle *describe_job(struct arena *arena, const struct graph *graph,
                                   const struct job *job, network_file_list files)
{
    const struct node *node = job->node;
    const struct recipe *recipe = node->recipe;
    struct bundle *bundle = NEW(arena, struct bundle);
    *bundle = (struct bundle){
        .name = node->rpm_name,
        .version = node->version,
        .summary = recipe->summary ? recipe->summary : recipe->name,
        .description = recipe->description,
        .license = recipe->license,
        .homepage = recipe->homepage,
        .date = node->release->epoch,
        .release_min = node->setting->release_min,
        .epoch = node->epoch,
        .job = job,
        .module = node->layout.implicit
                      ? NULL
                      : text_format(arena, "%s/%s", recipe->name,
                                    with_flavour(arena, graph->request->variant, node->flavour)),
        .opened = opened_names(arena, graph, node),
    };
    FOR_EACH (feature, node->features)
        if (feature->on)
            PUSH(arena, bundle->features, feature->name);
    FOR_EACH (edge, node->edges)
        if (edge_at_run_time(edge) && edge->node->rpm_name)
            add_requirement(arena, node, edge, bundle);
    add_conflicts(arena, node, bundle);
    FOR_EACH (file, files) {
        if (file->node == node)
            PUSH(arena, bundle->settings, *file);
        if (file->node == node || (file->node->external && requires_directly(node, file->node)))
            strings_add_once(arena, &bundle->requires,
                             settings_capability(arena, graph, file->node));
    }
    return bundle;
}

static struct bundle *describe_settings(struct arena *arena, const struct graph *graph,
                                        network_file_list files)
{
    const char *variant = graph->request->variant;
    struct bundle *bundle = NEW(arena, struct bundle);
    *bundle = (struct bundle){
        .kind = BUNDLE_SETTINGS,
        .version = "1",
        .summary = text_format(arena, "Network settings for the %s stack", variant),
        .date = FIXED_DATE,
        .settings = files,
    };
    strings flavour = {0};
    FOR_EACH (file, files) {
        strings_add_once(arena, &bundle->provides, settings_capability(arena, graph, file->node));
        FOR_EACH (difference, file->node->flavour)
            strings_add_once(arena, &flavour, *difference);
    }
    strings_sort(&flavour);
    bundle->name = with_flavour(arena, text_format(arena, "network-%s", variant), flavour);
    return bundle;
}

static bool is_variants_root(const struct node *node, const struct request *request)
{
    FOR_EACH (root, request->roots)
        if (root->origin.file && text_equal(root->spec.name, node->id))
            return !node->external;
    return false;
}

// It names only majors, so that it stays as it is through every update within them.
static struct bundle *describe_stack(struct arena *arena, const struct graph *graph)
{
    const struct request *request = graph->request;
    struct bundle *bundle = NEW(arena, struct bundle);
    *bundle = (struct bundle){
        .kind = BUNDLE_STACK,
        .version = "1",
        .summary = text_format(arena, "The whole %s stack", request->variant),
        .description = request->summary,
        .date = FIXED_DATE,
    };
    strings flavour = {0};
    FOR_EACH (each, graph->nodes) {
        const struct node *node = *each;
        if (!is_variants_root(node, request))
            continue;
        PUSH(arena, bundle->members, *each);
        const char *major = version_series_start(arena, version_truncate(arena, node->version, 1));
        version_range range = range_between(arena, major, NULL);
        PUSH(arena, bundle->requires, range_rpm_text(arena, node->rpm_name, node->epoch, range));
        PUSH(arena, bundle->devel_requires,
             range_rpm_text(arena, text_format(arena, "%s-devel", node->rpm_name), node->epoch,
                            range));
        FOR_EACH (difference, node->flavour)
            strings_add_once(arena, &flavour, *difference);
    }
    strings_sort(&flavour);
    bundle->name = with_flavour(arena, text_format(arena, "stack-%s", request->variant), flavour);
    return bundle->requires.count ? bundle : NULL;
}

static bool names_differ(bundle_list bundles, struct error *error)
{
    FOR_EACH (one, bundles)
        for (struct bundle **other = bundles.items; other < one; other++)
            if (text_equal((*one)->name, (*other)->name))
                return error_set(error, ERROR_INPUT,
                                 "two packages would be named %s; give one another with "
                                 "`package` in the variant",
                                 (*one)->name);
    return true;
}

bool bundles_describe(struct arena *arena, const struct plan *plan, strings tools,
                      bundle_list *bundles, struct error *error)
{
    network_file_list files = {0};
    if (!network_files(arena, plan->graph, &files, error))
        return false;
    FOR_EACH (node, plan->graph->nodes)
        if (plan->jobs[(*node)->index] && !(*node)->external && !(*node)->build_only)
            PUSH(arena, *bundles,
                 describe_job(arena, plan->graph, plan->jobs[(*node)->index], files));
    if (files.count)
        PUSH(arena, *bundles, describe_settings(arena, plan->graph, files));
    struct bundle *stack = describe_stack(arena, plan->graph);
    if (stack)
        PUSH(arena, *bundles, stack);
    FOR_EACH (bundle, *bundles)
        (*bundle)->key = bundle_key(arena, *bundle, tools);
    return names_differ(*bundles, error);
}

bool bundles_have_settings(bundle_list bundles)
{
    FOR_EACH (bundle, bundles)
        if ((*bundle)->kind == BUNDLE_SETTINGS)
            return true;
    return false;
}

bool bundle_settings_concern(struct arena *arena, strings capabilities, const struct graph *graph)
{
    FOR_EACH (node, graph->nodes)
        if (strings_have(capabilities, settings_capability(arena, graph, *node)))
            return true;
    return false;
}

struct bundle *bundle_without_settings(struct arena *arena, const struct graph *graph,
                                       const char *name, strings tools)
{
    struct bundle *bundle = describe_settings(arena, graph, (network_file_list){0});
    bundle->name = name;
    bundle->key = bundle_key(arena, bundle, tools);
    return bundle;
}

const char *bundle_release(struct arena *arena, const struct bundle *bundle,
                           const struct target *target)
{
    return text_format(arena, "%d.h%s.%s", bundle->number, bundle->key, target->dist);
}

const char *bundle_subject(const struct bundle *bundle)
{
    if (bundle->job)
        return bundle->job->node->id;
    return bundle->kind == BUNDLE_STACK ? "stack" : "network";
}
