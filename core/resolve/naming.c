#include "resolve/naming.h"

#include "model/version.h"
#include "resolve/module_names.h"
#include "util/map.h"
#include "util/path.h"

static const struct package_setting *setting_for(const struct request *request,
                                                 const struct node *node)
{
    static const struct package_setting none = {0};
    FOR_EACH (setting, request->packages)
        if (text_equal(setting->package, node->recipe->name))
            return setting;
    return &none;
}

static const char *vendor_rpm(struct arena *arena, const struct node *node)
{
    const struct external_probe_rule *installed = node->recipe->installed;
    if (node->external->no_rpm)
        return NULL;
    if (node->external->rpm)
        return node->external->rpm;
    if (!installed || !installed->rpm)
        return node->recipe->name;
    if (!node->external->version)
        return installed->rpm;
    strings parts = text_split(arena, version_truncate(arena, node->version, 2), ".");
    return text_replace(arena, text_replace(arena, installed->rpm, "{major}", parts.items[0]),
                        "{minor}", parts.count > 1 ? parts.items[1] : "0");
}

static struct layout layout_at(struct arena *arena, const struct node *node, const char *prefix)
{
    bool system = text_equal(prefix, SYSTEM_PREFIX);
    const char *usual = system && !text_equal(node->target->family, "debian") ? "lib64" : "lib";
    const char *lib =
        path_join(arena, prefix, node->setting->libdir ? node->setting->libdir : usual);
    return (struct layout){.prefix = prefix,
                           .include = path_join(arena, prefix, "include"),
                           .lib = lib,
                           .runpath = system ? NULL : lib,
                           .implicit = system};
}

static void name_built(struct arena *arena, struct node *node)
{
    const struct package_setting *setting = node->setting;
    const struct identity *identity = &node->identity;
    node->rpm_name = identity_rpm_name(arena, identity, setting->name);
    node->layout = layout_at(arena, node, identity_prefix(arena, identity, setting->prefix));
    node->epoch = setting->epoch;
    node->replaces_system =
        !identity->flavour.count &&
        (text_equal(setting->name, identity->package) || setting->provides.count ||
         setting->obsoletes.count || node->layout.implicit);
}

static bool claim_name(struct arena *arena, struct map *taken, const struct graph *graph,
                       const struct node *node, struct error *error)
{
    const struct node *other = map_get(taken, node->rpm_name);
    map_put(arena, taken, node->rpm_name, node);
    if (!other)
        return true;
    const struct package_setting *setting = setting_for(graph->request, node);
    return origin_error(
        error, (setting->name ? setting : setting_for(graph->request, other))->origin,
        "%s and %s would both be packaged as %s; give one another name with `package`", other->id,
        node->id, node->rpm_name);
}

bool names_assign(struct arena *arena, struct graph *graph, struct error *error)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct map taken = {0};
    FOR_EACH (each, graph->nodes) {
        struct node *node = *each;
        node->setting = setting_for(graph->request, node);
        if (node->external) {
            node->rpm_name = vendor_rpm(arena, node);
            node->epoch = node->external->epoch;
            node->layout = node->external->layout;
            if (!node->layout.prefix)
                node->layout.prefix = node->external->prefix;
            continue;
        }
        name_built(arena, node);
        if (!claim_name(scratch, &taken, graph, node, error))
            return false;
    }
    return module_names_assign(arena, graph, error);
}
