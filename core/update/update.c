#include "update/update.h"

#include "model/advisory.h"
#include "pipeline/recipe_digest.h"
#include "resolve/resolve.h"
#include "util/path.h"

// Without a variant, the roots are the words after NAME. With no such words, every package in the
// lock is a root.
static strings roots_of(const struct project *project, strings words)
{
    struct request locked = {0};
    strings roots = {0};
    if (project->options.variant)
        return roots;
    if (words.count > 1)
        return (strings){.items = words.items + 1, .count = words.count - 1};
    lock_prefer(project->lock, &locked);
    FOR_EACH (entry, locked.locked)
        if (!text_ends(entry->name, BUILD_ONLY_MARK) &&
            catalog_has_recipe(project->catalog, id_package(project->arena, entry->name)))
            PUSH(project->arena, roots, entry->name);
    return roots.count ? roots : words;
}

// What `update` moves for a spec: its id or name, or with a range only the slots that it overlaps.
static strings names_to_move(struct arena *arena, const struct graph *before,
                             const struct spec *spec)
{
    strings names = {0};
    FOR_EACH (node, before->nodes)
        if (*spec->range_text && !(*node)->in_base && !(*node)->identity.build_only &&
            identity_is_bound_by(&(*node)->identity, spec))
            PUSH(arena, names, (*node)->id);
    if (!names.count)
        PUSH(arena, names, spec_id(arena, spec));
    return names;
}

// Only the base's own lock says which releases the base has.
static bool refuse_name_of_base(const struct project *project, const char *name,
                                struct error *error)
{
    return error_set(error, ERROR_INPUT,
                     "%s belongs to the base; move it with `hpcbuild update %s --variant %s`", name,
                     text_shell_word(project->arena, name), project->variant.builds_on);
}

// A name may come with a range, which says how far to move it.
static bool ask_to_move(const struct project *project, const struct graph *before, strings words,
                        struct stack_request *made, struct error *error)
{
    struct request *request = &made->request;
    if (!words.count) {
        request->locked.count = made->variant.locked.count = 0;
        request->locked_slots.count = made->variant.locked_slots.count = 0;
    }
    if (words.count > 1 && !project->options.variant)
        words.count = 1;
    FOR_EACH (word, words) {
        const char *base = project->variant.builds_on;
        const char *within_base = base ? path_below(*word, base) : NULL;
        if (within_base && *within_base)
            return refuse_name_of_base(project, within_base, error);
        struct requested_spec requested = {0};
        if (!spec_parse(project->arena, *word, &requested.spec, error))
            return false;
        strings names = names_to_move(project->arena, before, &requested.spec);
        strings_add_all(project->arena, &request->updates, names);
        strings_add_all(project->arena, &made->variant.updates, names);
        if (*requested.spec.range_text || requested.spec.features.count)
            PUSH(project->arena, request->constraints, requested);
    }
    return true;
}

static bool check_names(const struct project *project, const struct graph *before,
                        const struct graph *after, struct error *error)
{
    FOR_EACH (name, after->request->updates)
        if (!graph_find_named(project->arena, before, *name).count &&
            !stack_nodes(project->arena, after, *name, error).count)
            return false;
    return true;
}

static bool check_not_of_base(const struct project *project, const struct graph *before,
                              strings names, struct error *error)
{
    FOR_EACH (name, names) {
        node_list named = graph_find_named(project->arena, before, *name);
        bool only_in_base = named.count;
        FOR_EACH (node, named)
            only_in_base &= (*node)->in_base != NULL;
        if (only_in_base)
            return refuse_name_of_base(project, *name, error);
    }
    return true;
}

static void add_slot_moves(struct arena *arena, const struct node *node, const struct node *earlier,
                           strings *details)
{
    FOR_EACH (edge, node->edges) {
        bool had_package = false, had_node = false;
        FOR_EACH (old, earlier->edges) {
            had_package =
                had_package || text_equal(old->node->recipe->name, edge->node->recipe->name);
            had_node = had_node || text_equal(old->node->id, edge->node->id);
        }
        if (had_package && !had_node)
            PUSH(arena, *details, text_format(arena, "takes %s", edge->node->id));
    }
}

static struct version_change change_of(const struct project *project, const struct node *node,
                                       const struct node *earlier)
{
    struct arena *arena = project->arena;
    struct version_change change = {
        node->id, lock_version(project->lock, node), node->version, {0}};
    if (node->external && !node->external->found_in)
        change.from = change.to; // the lock does not pin an external that is not on this host
    if (!earlier)
        change.from = NULL; // the package is new here, though another run may have locked it
    if (lock_source_is_stale(project->lock, node))
        PUSH(arena, change.details, "new source");
    const struct compiler *compiler = node->compiler;
    const char *locked = lock_compiler_version(project->lock, compiler);
    if (!node->external && compiler->name && compiler->probed && locked &&
        !text_equal(locked, compiler->version))
        PUSH(arena, change.details,
             text_format(arena, "%%%s %s -> %s", compiler->name, locked, compiler->version));
    FOR_EACH (feature, node->features) {
        const struct setting *was =
            earlier ? settings_find(earlier->features, feature->name) : NULL;
        if (was && was->on != feature->on)
            PUSH(arena, change.details,
                 text_format(arena, "%c%s", feature->on ? '+' : '-', feature->name));
    }
    if (earlier && !node->in_base)
        add_slot_moves(arena, node, earlier, &change.details);
    return change;
}

// Whether this release was shipped before the update, and now stays only for `build_against`.
static bool stays_behind(struct arena *arena, const struct graph *before, const struct node *node)
{
    struct spec id = identity_spec(&node->identity);
    const struct node *shipped = graph_find(before, spec_id(arena, &id));
    return node->identity.build_only && shipped &&
           text_equal(node_as_compiled(shipped)->version, node->version);
}

static bool was_asked_for(const struct request *request, const struct node *node)
{
    return !request->updates.count || identity_is_among(&node->identity, request->updates);
}

static void add_dependents_change(struct arena *arena, const struct node *node,
                                  struct update_report *report)
{
    bool stay = node->kept && node->built_against;
    if (stay || node->why_not_kept)
        PUSH(arena, report->dependents,
             {node->id, node_as_compiled(node)->version, node->why_not_kept});
}

// Whether the node's dependents get another build of it to compile against than the lock had.
static bool reaches_dependents(const struct project *project, const struct node *node,
                               const bool *affected)
{
    if (node->in_base || node->kept)
        return false;
    if (text_equal(lock_kept_version(project->lock, node), node->version))
        return false; // the node has gone back to the release that they were built against
    return node->why_not_kept || affected[node_as_compiled(node)->index];
}

static struct update_report compare(const struct project *project, const struct graph *before,
                                    const struct graph *after)
{
    struct arena *arena = project->arena;
    struct update_report report = {.recipes = lock_recipes_moves(project->lock)};
    bool *affected = NEW_ARRAY(arena, bool, after->nodes.count);
    FOR_EACH (item, after->nodes) {
        const struct node *node = *item;
        if (node->in_base || node->kept_for)
            continue;
        add_dependents_change(arena, node, &report);
        struct version_change change = change_of(project, node, graph_find(before, node->id));
        bool moves = !text_equal(change.from, change.to) && !stays_behind(arena, before, node);
        affected[node->index] = moves || change.details.count;
        if (affected[node->index])
            PUSH(arena, report.changes, change);
        FOR_EACH (edge, node->edges)
            affected[node->index] |= reaches_dependents(project, edge->node, affected);
        if (affected[node->index] && !node->external)
            PUSH(arena, report.rebuilt, node->id);
        strings_add_all(arena, &report.advisories, advisory_warnings(arena, node));
        if (node->why_not_newest && was_asked_for(after->request, node))
            PUSH(arena, report.held,
                 text_format(arena, "%s is at %s, %s", node->id, node->version,
                             node->why_not_newest));
    }
    FOR_EACH (node, before->nodes)
        if (!(*node)->in_base && !graph_find(after, (*node)->id))
            PUSH(arena, report.changes, {(*node)->id, (*node)->version, NULL, {0}});
    return report;
}

// Nothing is downloaded here, so a source is pinned only where there is no choice.
static void record_in_lock(const struct project *project, const struct graph *after)
{
    recipe_digests_record(project, after);
    FOR_EACH (node, after->nodes) {
        const struct release *release = (*node)->release;
        if (!release || (*node)->in_base || release->sources.count != 1 ||
            !source_digest(release->sources.items))
            continue;
        lock_record_source(
            project->lock, *node,
            &(struct chosen_source){.digest = source_digest(release->sources.items)});
    }
}

bool update_lock(const struct project *project, const struct request_options *options,
                 strings words, bool rebuild, struct update_report *report, struct error *error)
{
    struct arena *arena = project->arena;
    struct request_options with_roots = *options;
    with_roots.specs = roots_of(project, words);
    struct stack_request *made = stack_request_make(project, &with_roots, error);
    if (!made)
        return false;
    struct request unmoved = request_copy(arena, &made->request);
    unmoved.classes.count = 0; // the update may be the very thing that lets a node class be served
    struct graph before = {0}, after = {0};
    if (!resolve(arena, project->catalog, &unmoved, &made->variant, &before, error) ||
        !ask_to_move(project, &before, words, made, error) ||
        !check_not_of_base(project, &before, made->request.updates, error))
        return false;
    if (rebuild || !words.count)
        with_roots.rebuild = (struct rebuild_options){
            .named = made->request.updates, .moved = true, .all = !words.count};
    if (!stack_request_resolve(project, &with_roots, made, &after, error) ||
        !check_names(project, &before, &after, error))
        return false;
    if (!words.count)
        lock_drop_unused_recipes(project->lock);
    *report = compare(project, &before, &after);
    record_in_lock(project, &after);
    return project->options.locked || lock_write(project->lock, error);
}
