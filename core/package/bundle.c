#include "package/bundle.h"

#include "package/ranges.h"
#include "util/hash.h"

// Raise it when the same inputs come to give other RPMs.
#define PACKAGING_RULES "1"

// Settings have no release to take a date from.
enum { SETTINGS_DATE = 1704067200 };

static void hash_list(struct buffer *text, const char *label, strings values)
{
    FOR_EACH (value, values)
        hash_field(text, label, *value);
}

static void hash_optional(struct buffer *text, const char *label, const char *value)
{
    if (value)
        hash_field(text, label, value);
}

static void hash_requirement(struct buffer *text, const struct requirement *requirement)
{
    const struct node *provider = requirement->edge->node;
    hash_field(
        text, "range",
        range_rpm_text(text->arena, provider->rpm_name, provider->epoch, requirement->range));
    FOR_EACH (rule, requirement->edge->rules) {
        hash_field(text, "kind", edge_kind_name((*rule)->kind));
        hash_list(text, "from", (*rule)->from);
        FOR_EACH (feature, (*rule)->spec.features)
            hash_field(text, feature->on ? "needs" : "shuns", feature->name);
        FOR_EACH (feature, (*rule)->when.features)
            hash_field(text, feature->on ? "if" : "unless", feature->name);
    }
}

static void hash_job(struct buffer *text, const struct job *job)
{
    const struct node *node = job->node;
    hash_field(text, "build", job->key);
    hash_list(text, "driver", node_drivers(text->arena, node));
    node_list libraries = node_libraries(text->arena, node);
    FOR_EACH (library, libraries)
        hash_optional(text, "library", (*library)->rpm_name);
    FOR_EACH (subpackage, node->recipe->subpackages) {
        if (!node_matches(node, &subpackage->when))
            continue;
        hash_field(text, "subpackage", subpackage->name);
        hash_optional(text, "summary", subpackage->summary);
        hash_optional(text, "feature", subpackage->feature);
        hash_list(text, "files", subpackage->files);
    }
}

static const char *bundle_key(struct arena *arena, const struct bundle *bundle, strings tools)
{
    struct buffer text = {.arena = arena};
    hash_field(&text, "rules", PACKAGING_RULES);
    hash_list(&text, "tool", tools);
    hash_field(&text, "name", bundle->name);
    hash_field(&text, "summary", bundle->summary);
    hash_optional(&text, "description", bundle->description);
    hash_optional(&text, "license", bundle->license);
    hash_optional(&text, "homepage", bundle->homepage);
    hash_list(&text, "opened", bundle->opened);
    hash_list(&text, "provides", bundle->provides);
    hash_list(&text, "requires", bundle->requires);
    hash_list(&text, "conflicts", bundle->conflicts);
    FOR_EACH (requirement, bundle->requirements)
        hash_requirement(&text, requirement);
    FOR_EACH (file, bundle->settings) {
        hash_field(&text, "settings", file->path);
        hash_optional(&text, "text", bundle->job ? NULL : file->text);
    }
    if (bundle->job)
        hash_job(&text, bundle->job);
    return text_slice(arena, hash_text(arena, buffer_text(&text)), 8);
}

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
    return text_format(arena, "%s%s%s", name, flavour.count ? "_" : "",
                       strings_join(arena, flavour, "_"));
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
        .release_min = node->release_min,
        .job = job,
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
        .version = "1",
        .summary = text_format(arena, "Network settings for the %s stack", variant),
        .date = SETTINGS_DATE,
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
        if (plan->jobs[(*node)->index] && !(*node)->external)
            PUSH(arena, *bundles,
                 describe_job(arena, plan->graph, plan->jobs[(*node)->index], files));
    if (files.count)
        PUSH(arena, *bundles, describe_settings(arena, plan->graph, files));
    FOR_EACH (bundle, *bundles)
        (*bundle)->key = bundle_key(arena, *bundle, tools);
    return names_differ(*bundles, error);
}

const char *bundle_release(struct arena *arena, const struct bundle *bundle,
                           const struct target *target)
{
    return text_format(arena, "%d.h%s.%s", bundle->number, bundle->key, target->dist);
}
