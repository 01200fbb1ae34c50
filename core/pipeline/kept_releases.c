#include "pipeline/kept_releases.h"

#include "pipeline/recipe_digest.h"
#include "pipeline/sources.h"
#include "resolve/earlier_release.h"

struct keeping {
    const struct project *project;
    const struct rebuild_options *rebuild;
    const struct graph *graph;
    // By node index: dependents now compile against another build of the node than the lock says.
    bool *differs;
};

// The stack's own builds that have the provider among their dependencies, directly or not.
static node_list dependents_of(struct arena *arena, const struct graph *graph,
                               const struct node *provider)
{
    node_list dependents = {0};
    bool *reaches = NEW_ARRAY(arena, bool, graph->nodes.count);
    for (size_t i = provider->index + 1; i < graph->nodes.count; i++) {
        struct node *node = graph->nodes.items[i];
        FOR_EACH (edge, node->edges)
            reaches[i] |= edge->node == provider || reaches[edge->node->index];
        if (reaches[i] && !node->external && !node->in_base)
            PUSH(arena, dependents, node);
    }
    return dependents;
}

static bool both_known_and_differ(const char *one, const char *other)
{
    return one && other && !text_equal(one, other);
}

// Whether the release's sources or its recipe are no longer what the lock has for that version.
static bool has_changed(const struct project *project, const struct node *node)
{
    const struct lock *lock = project->lock;
    struct chosen_source source = sources_foresee(project, node);
    bool changed = both_known_and_differ(lock_source(lock, node), source.digest);
    FOR_EACH (second, source.seconds)
        changed |= both_known_and_differ(lock_second_source(lock, node, second->second->name),
                                         second->digest);
    return changed || both_known_and_differ(lock_recipe(lock, node), recipe_digest(project, node));
}

// Whether the lock shows that the last publication had another version of the node.
static bool is_unpublished(const struct lock *lock, const struct node *node, const char *version)
{
    return both_known_and_differ(lock_release(lock, node->rpm_name).version, version);
}

static const char *objection_of_any(const struct project *project, node_list dependents,
                                    const struct node *provider, const struct node *earlier)
{
    FOR_EACH (dependent, dependents) {
        if (lock_links_statically(project->lock, *dependent, provider))
            return text_format(project->arena, "%s links it statically", (*dependent)->id);
        const char *objection =
            earlier_release_objection(project->arena, *dependent, provider, earlier);
        if (objection)
            return objection;
    }
    return NULL;
}

static bool is_asked_to_rebuild(const struct keeping *keeping, const struct node *provider)
{
    const struct rebuild_options *rebuild = keeping->rebuild;
    bool moves = !text_equal(lock_version(keeping->project->lock, provider), provider->version);
    return rebuild->all || (rebuild->moved && moves) ||
           identity_is_among(&provider->identity, rebuild->named);
}

// Keeping a release is of use only while the dependents would get the keys that they have.
static const char *find_change(const struct keeping *keeping, const struct node *provider,
                               const struct node *earlier, node_list dependents)
{
    const struct project *project = keeping->project;
    const struct lock *lock = project->lock;
    struct arena *arena = project->arena;
    if (has_changed(project, earlier))
        return text_format(arena, "%s has changed", earlier->version);
    FOR_EACH (edge, earlier->edges)
        if (keeping->differs[edge->node->index])
            return text_format(arena, "its dependency %s has changed", edge->node->id);
    bool is_locked = text_equal(lock_version(lock, provider), provider->version);
    // A release may need a patch before it builds at all, and that need not cost a rebuild.
    if (is_locked && !is_unpublished(lock, provider, provider->version) &&
        has_changed(project, provider))
        return text_format(arena, "%s has changed, at the same version", provider->version);
    bool any_locked = false;
    FOR_EACH (dependent, dependents)
        any_locked |= lock_version(lock, *dependent) != NULL;
    bool is_new = !lock_kept_version(lock, provider);
    if ((dependents.count && !any_locked) ||
        (is_new && is_unpublished(lock, provider, earlier->version)))
        return text_format(arena, "none was published against %s", earlier->version);
    return NULL;
}

// The version that the lock has the node's dependents built against, or NULL.
static const char *compiled_version(const struct lock *lock, const struct node *node)
{
    const char *kept = lock_kept_version(lock, node);
    return kept ? kept : lock_version(lock, node);
}

static bool has_own_build_against(const struct request *request, const struct node *node)
{
    FOR_EACH (requested, request->build_against)
        if (identity_is_bound_by(&node->identity, &requested->spec))
            return true;
    return false;
}

static bool is_candidate(const struct keeping *keeping, const struct node *node)
{
    return !node->external && !node->in_base && !node->identity.build_only &&
           both_known_and_differ(compiled_version(keeping->project->lock, node), node->version) &&
           !has_own_build_against(keeping->graph->request, node);
}

static void decide(const struct keeping *keeping, struct node *provider, bool is_base)
{
    const struct project *project = keeping->project;
    AUTO_ARENA struct arena *scratch = arena_new();
    node_list dependents = dependents_of(scratch, keeping->graph, provider);
    const char *version = compiled_version(project->lock, provider);
    const char *why_not = "a rebuild was asked for";
    struct node *earlier = NULL;
    if (!is_asked_to_rebuild(keeping, provider))
        earlier = earlier_release_make(project->arena, keeping->graph->request, provider, version,
                                       lock_features(project->lock, provider, version), &why_not);
    if (!why_not)
        why_not = objection_of_any(project, dependents, provider, earlier);
    if (!why_not)
        why_not = find_change(keeping, provider, earlier, dependents);
    if (why_not) {
        provider->why_not_kept = dependents.count ? why_not : NULL;
        return;
    }
    provider->kept = earlier;
    provider->built_against = dependents.count || is_base ? earlier : NULL;
}

static bool differs_from_lock(const struct keeping *keeping, const struct node *node)
{
    const struct lock *lock = keeping->project->lock;
    if (node->in_base || node->identity.build_only || node->kept || node->built_against)
        return false;
    if (node->external)
        return both_known_and_differ(lock_version(lock, node), node->external->version);
    FOR_EACH (edge, node->edges)
        if (keeping->differs[edge->node->index])
            return true;
    return !text_equal(compiled_version(lock, node), node->version) ||
           has_changed(keeping->project, node);
}

// The base's lock decides which releases are kept. If one of the stack's own packages objects, the
// stack is built against the shipped release, and the base stays as it is.
static void follow_base(const struct keeping *keeping, struct node *copy)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    node_list dependents = dependents_of(scratch, keeping->graph, copy);
    copy->why_not_kept = objection_of_any(keeping->project, dependents, copy, copy->built_against);
    if (dependents.count && !copy->why_not_kept && strings_have(keeping->rebuild->named, copy->id))
        copy->why_not_kept = "another flavour cannot stay";
    if (!dependents.count || copy->why_not_kept)
        copy->kept = copy->built_against = NULL;
}

// The base's nodes come first, so they keep their indexes.
static void insert_earlier_nodes(struct arena *arena, struct graph *graph)
{
    node_list nodes = {0};
    FOR_EACH (node, graph->nodes) {
        if ((*node)->kept && (*node)->built_against && !(*node)->in_base)
            PUSH(arena, nodes, (struct node *)(*node)->kept);
        PUSH(arena, nodes, *node);
    }
    for (size_t i = 0; i < nodes.count; i++)
        nodes.items[i]->index = i;
    graph->nodes = nodes;
}

void kept_releases_add(const struct project *project, const struct rebuild_options *rebuild,
                       bool is_base, struct graph *graph)
{
    struct keeping keeping = {project, rebuild, graph, NULL};
    size_t end = 0; // past the last candidate
    FOR_EACH (node, graph->nodes) {
        if ((*node)->in_base && (*node)->kept)
            follow_base(&keeping, *node);
        if (is_candidate(&keeping, *node))
            end = (*node)->index + 1;
    }
    keeping.differs = NEW_ARRAY(project->arena, bool, graph->nodes.count);
    for (size_t i = 0; i < end; i++) {
        struct node *node = graph->nodes.items[i];
        if (is_candidate(&keeping, node))
            decide(&keeping, node, is_base);
        keeping.differs[i] = differs_from_lock(&keeping, node);
    }
    insert_earlier_nodes(project->arena, graph);
}
