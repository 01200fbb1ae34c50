#include "package/source_package.h"

#include "fetch/url.h"
#include "model/edge_range.h"
#include "model/version.h"
#include "package/build_rules.h"
#include "package/modules_package.h"
#include "package/package.h"
#include "util/path.h"

// The network, modules and stack packages have no release to take a date from.
enum { FIXED_DATE = 1704067200 };

static void add_requirement(struct arena *arena, const struct node *node, const struct edge *edge,
                            struct source_package *source_package)
{
    struct requirement requirement = {edge, edge_range(arena, node, edge), {0}};
    FOR_EACH (rule, edge->rules)
        FOR_EACH (feature, (*rule)->spec.features)
            if (feature->on && (*rule)->kind != EDGE_BUILD && !edge->node->external)
                strings_add_once(arena, &requirement.features, feature->name);
    PUSH(arena, source_package->requirements, requirement);
}

static bool requires_directly(const struct node *node, const struct node *other)
{
    FOR_EACH (edge, node->edges)
        if (edge->node == other)
            return edge_at_run_time(edge);
    return false;
}

// A conflict with a direct dependency needs no Conflicts, since the required range excludes it.
static void add_conflicts(struct arena *arena, const struct node *node,
                          struct source_package *source_package)
{
    node_list closure = node_closure(arena, node);
    FOR_EACH (other, closure) {
        if (!(*other)->rpm_name || requires_directly(node, *other))
            continue;
        version_range refused = refused_range(arena, node, *other);
        FOR_EACH (interval, refused)
            PUSH(arena, source_package->conflicts,
                 {.name = (*other)->rpm_name,
                  .range = range_between(arena, interval->from, interval->below),
                  .epoch = (*other)->epoch});
    }
}

static const char *with_flavour(struct arena *arena, const char *name, strings flavour)
{
    return text_format(arena, "%s%s", name, flavour_suffix(arena, flavour));
}

static const char *settings_capability(struct arena *arena, const struct graph *graph,
                                       const struct node *node)
{
    return text_format(
        arena, "network-%s(%s)", graph->request->variant,
        with_flavour(arena, identity_stem(arena, &node->identity), node->identity.flavour));
}

static struct source_package *describe_build(struct arena *arena, const struct graph *graph,
                                             const struct build *build, network_file_list files)
{
    const struct node *node = build->node;
    const struct recipe *recipe = node->recipe;
    struct source_package *source_package = NEW(arena, struct source_package);
    *source_package = (struct source_package){
        .name = node->rpm_name,
        .version = node->version,
        .summary = recipe->summary ? recipe->summary : recipe->name,
        .description = recipe->description,
        .license = recipe->license,
        .homepage = recipe->homepage ? url_without_user(arena, recipe->homepage) : NULL,
        .dist = node->target->dist,
        .arch = node->target->arch,
        .date = node->release->source_date,
        .release_min = node->setting->release_min,
        .epoch = node->epoch,
        .build = build,
    };
    FOR_EACH (feature, node->features)
        if (feature->on)
            PUSH(arena, source_package->features, feature->name);
    FOR_EACH (edge, node->edges)
        if (edge_at_run_time(edge) && edge->node->rpm_name)
            add_requirement(arena, node, edge, source_package);
    add_conflicts(arena, node, source_package);
    if (node->module.needs)
        PUSH(arena, source_package->requires, node->module.needs);
    FOR_EACH (file, files) {
        if (file->node == node)
            PUSH(arena, source_package->settings, *file);
        if (file->node == node || (file->node->external && requires_directly(node, file->node)))
            strings_add_once(arena, &source_package->requires,
                             settings_capability(arena, graph, file->node));
    }
    return source_package;
}

// An external has no RPM of ours to require its settings. If it is the base's, the base ships them.
static void require_settings_of_base(struct arena *arena, const struct graph *base,
                                     network_file_list base_files,
                                     struct source_package *source_package)
{
    FOR_EACH (edge, source_package->build->node->edges)
        FOR_EACH (file, base_files)
            if (edge->node->in_base == file->node && file->node->external && edge_at_run_time(edge))
                strings_add_once(arena, &source_package->requires,
                                 settings_capability(arena, base, file->node));
}

static struct source_package *describe_settings(struct arena *arena, const struct graph *graph,
                                                network_file_list files)
{
    const char *variant = graph->request->variant;
    struct source_package *source_package = NEW(arena, struct source_package);
    *source_package = (struct source_package){
        .kind = PACKAGE_NETWORK_CONFIG,
        .version = "1",
        .summary = text_format(arena, "Network settings for the %s stack", variant),
        .dist = graph->request->target.dist,
        .arch = graph->request->target.arch,
        .date = FIXED_DATE,
        .settings = files,
    };
    strings flavour = {0};
    FOR_EACH (file, files) {
        strings_add_once(arena, &source_package->provides,
                         settings_capability(arena, graph, file->node));
        FOR_EACH (difference, file->node->identity.flavour)
            strings_add_once(arena, &flavour, *difference);
    }
    strings_sort(&flavour);
    source_package->name = with_flavour(arena, text_format(arena, "network-%s", variant), flavour);
    return source_package;
}

static bool is_variants_root(const struct node *node, const struct request *request)
{
    FOR_EACH (root, request->roots)
        if (root->origin.file && identity_matches(&node->identity, &root->spec) &&
            !node->identity.build_only && !node->in_base)
            return !node->external;
    return false;
}

// Each package of the stack requires its recommended subpackages on a node that has its
// "whole" capability. So the stack package need not know which subpackages a build makes.
static void provide_whole(struct arena *arena, const struct node *node,
                          struct source_package *stack)
{
    if (node->external)
        return;
    const char *capability = whole_capability(arena, node->rpm_name);
    if (strings_have(stack->provides, capability))
        return;
    PUSH(arena, stack->provides, capability);
    stack->has_modules |= node->module.name && !node->module.needs;
    FOR_EACH (edge, node->edges)
        if (edge_at_run_time(edge))
            provide_whole(arena, edge->node, stack);
}

// The stack package names only major versions, so that an update within them leaves it unchanged.
static struct source_package *describe_stack(struct arena *arena, const struct graph *graph)
{
    const struct request *request = graph->request;
    struct source_package *source_package = NEW(arena, struct source_package);
    *source_package = (struct source_package){
        .kind = PACKAGE_META,
        .version = "1",
        .summary = text_format(arena, "The whole %s stack", request->variant),
        .description = request->summary,
        .dist = graph->request->target.dist,
        .arch = graph->request->target.arch,
        .date = FIXED_DATE,
    };
    strings flavour = {0};
    FOR_EACH (each, graph->nodes) {
        const struct node *node = *each;
        if (!is_variants_root(node, request))
            continue;
        PUSH(arena, source_package->members, *each);
        const char *major = version_series_start(arena, version_truncate(arena, node->version, 1));
        PUSH(arena, source_package->member_ranges,
             {.name = node->rpm_name,
              .range = range_between(arena, major, NULL),
              .epoch = node->epoch});
        provide_whole(arena, node, source_package);
        FOR_EACH (difference, node->identity.flavour)
            strings_add_once(arena, &flavour, *difference);
    }
    strings_sort(&flavour);
    source_package->name =
        with_flavour(arena, text_format(arena, "stack-%s", request->variant), flavour);
    strings_sort(&source_package->provides);
    return source_package->members.count ? source_package : NULL;
}

static bool names_differ(source_package_list source_packages, struct error *error)
{
    FOR_EACH (one, source_packages)
        for (struct source_package **other = source_packages.items; other < one; other++)
            if (text_equal((*one)->name, (*other)->name))
                return error_set(error, ERROR_INPUT,
                                 "two packages would be named %s; give one another with "
                                 "`package` in the variant",
                                 (*one)->name);
    return true;
}

bool source_packages_describe(struct arena *arena, const struct plan *plan, strings tools,
                              source_package_list *source_packages, struct error *error)
{
    const struct graph *base = plan->graph->request->base;
    network_file_list files = {0}, base_files = {0};
    if (!network_files(arena, plan->graph, &files, error) ||
        (base && !network_files(arena, base, &base_files, error)))
        return false;
    FOR_EACH (node, plan->graph->nodes) {
        const struct build *build = plan->builds[(*node)->index];
        if (!build || (*node)->external || (*node)->identity.build_only || (*node)->in_base)
            continue;
        struct source_package *source_package = describe_build(arena, plan->graph, build, files);
        require_settings_of_base(arena, base, base_files, source_package);
        if (!build_rules_gather(arena, plan, build, &source_package->rules, error))
            return false;
        PUSH(arena, *source_packages, source_package);
    }
    if (files.count) {
        struct source_package *network = describe_settings(arena, plan->graph, files);
        FOR_EACH (file, files)
            if (!file->node->external && path_below(file->path, file->node->layout.prefix))
                PUSH(arena, network->settings_builds, plan->builds[file->node->index]);
        PUSH(arena, *source_packages, network);
    }
    if (plan->graph->request->modules.root) {
        struct source_package *modules = modules_package_describe(arena, plan->graph->request);
        modules->date = FIXED_DATE;
        PUSH(arena, *source_packages, modules);
    }
    struct source_package *stack = describe_stack(arena, plan->graph);
    if (stack)
        PUSH(arena, *source_packages, stack);
    FOR_EACH (source_package, *source_packages) {
        (*source_package)->vendor = plan->graph->request->vendor;
        source_package_set_key(arena, *source_package, tools);
    }
    return names_differ(*source_packages, error);
}

bool source_packages_have_settings(source_package_list source_packages)
{
    FOR_EACH (source_package, source_packages)
        if ((*source_package)->kind == PACKAGE_NETWORK_CONFIG)
            return true;
    return false;
}

bool source_package_settings_concern(struct arena *arena, strings capabilities,
                                     const struct graph *graph)
{
    FOR_EACH (node, graph->nodes)
        if (strings_have(capabilities, settings_capability(arena, graph, *node)))
            return true;
    return false;
}

struct source_package *source_package_without_settings(struct arena *arena,
                                                       const struct graph *graph, const char *name,
                                                       strings tools)
{
    struct source_package *source_package = describe_settings(arena, graph, (network_file_list){0});
    source_package->name = name;
    source_package->vendor = graph->request->vendor;
    source_package_set_key(arena, source_package, tools);
    return source_package;
}

const char *source_package_subject(const struct source_package *source_package)
{
    if (source_package->build)
        return source_package->build->node->id;
    if (source_package->kind == PACKAGE_MODULES)
        return "modules";
    return source_package->kind == PACKAGE_META ? "stack" : "network";
}
