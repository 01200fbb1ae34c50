#include "resolve/naming.h"

#include "model/version.h"
#include "resolve/module_names.h"
#include "util/map.h"
#include "util/path.h"

static const struct package_setting *setting_named(const struct request *request, const char *name)
{
    FOR_EACH (setting, request->packages)
        if (text_equal(setting->package, name))
            return setting;
    return NULL;
}

// What `package` says of the node's id, and for the other fields what it says of the bare name.
static const struct package_setting *setting_for(struct arena *arena, const struct request *request,
                                                 const struct node *node)
{
    static const struct package_setting none = {0};
    const struct package_setting *bare = setting_named(request, node->recipe->name);
    const struct package_setting *own = setting_named(request, node->id);
    if (!bare || !own || bare == own)
        return own ? own : (bare ? bare : &none);
    struct package_setting *both = NEW(arena, struct package_setting);
    *both = *own;
    both->name = own->name ? own->name : bare->name;
    both->prefix = own->prefix ? own->prefix : bare->prefix;
    both->libdir = own->libdir ? own->libdir : bare->libdir;
    both->release_min = own->release_min ? own->release_min : bare->release_min;
    both->epoch = own->epoch ? own->epoch : bare->epoch;
    both->uid = own->uid ? own->uid : bare->uid;
    both->restart = own->restart || bare->restart;
    both->provides = own->provides.count ? own->provides : bare->provides;
    both->obsoletes = own->obsoletes.count ? own->obsoletes : bare->obsoletes;
    return both;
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

static bool claim_name(struct arena *arena, struct map *taken, const struct node *node,
                       struct error *error)
{
    const struct node *other = map_get(taken, node->rpm_name);
    map_put(arena, taken, node->rpm_name, node);
    if (!other)
        return true;
    return origin_error(
        error, (node->setting->name ? node : other)->setting->origin,
        "%s and %s would both be packaged as %s; give one another name with `package`", other->id,
        node->id, node->rpm_name);
}

bool names_assign(struct arena *arena, struct graph *graph, struct error *error)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct map taken = {0};
    FOR_EACH (each, graph->nodes) {
        struct node *node = *each;
        node->setting = setting_for(arena, graph->request, node);
        if (node->external) {
            node->rpm_name = vendor_rpm(arena, node);
            node->epoch = node->external->epoch;
            node->layout = node->external->layout;
            if (!node->layout.prefix)
                node->layout.prefix = node->external->prefix;
            continue;
        }
        name_built(arena, node);
        if (!claim_name(scratch, &taken, node, error))
            return false;
    }
    return module_names_assign(arena, graph, error);
}
