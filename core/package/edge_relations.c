#include "package/edge_relations.h"

#include "util/path.h"

static struct subpackage *subpackage_of_feature(const struct package *package, const char *feature)
{
    FOR_EACH (subpackage, package->subpackages)
        if ((*subpackage)->rule && text_equal((*subpackage)->rule->feature, feature))
            return *subpackage;
    return NULL;
}

// The subpackage of a feature in the rule's `when`, or NULL.
static struct subpackage *subpackage_of_rule(const struct package *package, const struct rule *rule)
{
    FOR_EACH (feature, rule->when.features) {
        struct subpackage *subpackage = subpackage_of_feature(package, feature->name);
        if (feature->on && subpackage)
            return subpackage;
    }
    return NULL;
}

static bool links_or_opens(const struct subpackage *subpackage, const struct node *provider,
                           const struct rule *rule)
{
    if (strings_have(subpackage->linked, provider->rpm_name))
        return true;
    FOR_EACH (file, subpackage->files)
        if ((*file)->recipe_path && (*file)->type != FILE_FOLDER &&
            path_matches_any(rule->from, (*file)->recipe_path))
            return true;
    return false;
}

static struct relation feature_capability(struct arena *arena, const char *rpm_name,
                                          const char *feature)
{
    return (struct relation){.name = text_format(arena, "%s(feature:%s)", rpm_name, feature)};
}

// A base keeps lib/libx.so in its -devel package unless one of its own packages opens that name. It
// cannot know what a stack above it opens, so the stack requires the very file.
static void require_opened_link(struct package *package, struct subpackage *subpackage,
                                const struct node *provider, const struct rule *rule)
{
    if (!provider->in_base || provider->external || !rule->opens || !text_ends(rule->opens, ".so"))
        return;
    const char *name = path_name(rule->opens);
    const char *folder = text_slice(package->arena, rule->opens, (size_t)(name - rule->opens));
    if (*folder && !text_ends(folder, ".lib}/") && !text_ends(folder, "/lib/"))
        return;
    const char *path = path_join(package->arena, provider->layout.lib, name);
    package_relate(package, subpackage, REQUIRES,
                   (struct relation){.name = path, .supplier = SUPPLIER_STACK});
}

static void require(struct package *package, struct subpackage *subpackage,
                    const struct requirement *requirement, const struct rule *rule)
{
    const struct node *provider = requirement->edge->node;
    package_relate(
        package, subpackage, REQUIRES,
        (struct relation){.name = provider->rpm_name,
                          .range = requirement->range,
                          .epoch = provider->epoch,
                          .supplier = provider->external ? SUPPLIER_OUTSIDE : SUPPLIER_STACK});
    require_opened_link(package, subpackage, provider, rule);
    subpackage->needs_vendor |= provider->external != NULL;
    const struct subpackage *of_rule = subpackage_of_rule(package, rule);
    if (provider->external || (of_rule && of_rule != subpackage))
        return;
    FOR_EACH (feature, rule->spec.features)
        if (feature->on)
            package_relate(package, subpackage, REQUIRES,
                           feature_capability(package->arena, provider->rpm_name, feature->name));
}

// A dependency is required by the subpackages that use it, or else by the main one.
static void add_rule(struct package *package, const struct requirement *requirement,
                     const struct rule *rule)
{
    const struct subpackage *of_rule = subpackage_of_rule(package, rule);
    bool is_used = false;
    FOR_EACH (subpackage, package->subpackages) {
        if (*subpackage == of_rule || links_or_opens(*subpackage, requirement->edge->node, rule)) {
            require(package, *subpackage, requirement, rule);
            is_used = true;
        }
    }
    if (!of_rule && (!is_used || rule->kind == EDGE_RUN))
        require(package, package_main(package), requirement, rule);
}

static void require_devel(struct package *package, struct relation relation)
{
    struct subpackage *devel = package_find(package, SUFFIX_DEVEL);
    relation.name = text_format(package->arena, "%s-" SUFFIX_DEVEL, relation.name);
    if (devel)
        package_relate(package, devel, REQUIRES, relation);
}

static void add_requirement(struct package *package, const struct requirement *requirement)
{
    const struct edge *edge = requirement->edge;
    FOR_EACH (rule, edge->rules)
        if ((*rule)->kind != EDGE_BUILD)
            add_rule(package, requirement, *rule);
    if (!edge->node->external && edge_has_kind(edge, EDGE_LINK))
        require_devel(package, (struct relation){.name = edge->node->rpm_name,
                                                 .range = requirement->range,
                                                 .epoch = edge->node->epoch});
}

void edge_relations_add(struct package *package)
{
    const struct source_package *source = package->source;
    struct subpackage *main_package = package_main(package);
    FOR_EACH (name, source->provides)
        package_relate(package, main_package, PROVIDES, (struct relation){.name = *name});
    FOR_EACH (name, source->requires)
        package_relate(package, main_package, REQUIRES, (struct relation){.name = *name});
    FOR_EACH (conflict, source->conflicts)
        package_relate(package, main_package, CONFLICTS, *conflict);
    FOR_EACH (member, source->member_ranges) {
        package_relate(package, main_package, REQUIRES, *member);
        require_devel(package, *member);
    }
    FOR_EACH (requirement, source->requirements)
        add_requirement(package, requirement);
    FOR_EACH (feature, source->features) {
        struct subpackage *subpackage = subpackage_of_feature(package, *feature);
        package_relate(package, subpackage ? subpackage : main_package, PROVIDES,
                       feature_capability(package->arena, source->name, *feature));
    }
}
