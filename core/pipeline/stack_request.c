#include "pipeline/stack_request.h"

#include "external/external.h"
#include "fleet/class_versions.h"
#include "model/base.h"
#include "model/version.h"
#include "pipeline/base_words.h"
#include "pipeline/request_compilers.h"
#include "resolve/resolve.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

// A pin replaces the variant's own constraint, so a pinned version is not a flavour.
static bool add_pin(struct arena *arena, struct request *variant, const char *text,
                    struct error *error)
{
    struct requested_spec pin = {.pinned = true};
    if (!spec_parse(arena, text, &pin.spec, error))
        return false;
    if (!*pin.spec.range_text || pin.spec.features.count)
        return error_set(error, ERROR_INPUT,
                         "--pin takes a package and a version, as in 'NAME 1.2', not '%s'", text);
    request_override(arena, variant, &pin.spec, false, pin.origin);
    PUSH(arena, variant->constraints, pin);
    return true;
}

static bool add_external(struct arena *arena, struct request *request, const char *text,
                         struct error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return error_set(error, ERROR_INPUT, "--external %s: write NAME=PREFIX or NAME=VERSION",
                         text);
    const char *name = text_slice(arena, text, (size_t)(equals - text)), *value = equals + 1;
    name = text_replace(arena, name, " %", "%");
    struct external *external = request_external(arena, request, name);
    *external = (struct external){
        .name = name, .rpm = external->rpm, .no_rpm = external->no_rpm, .epoch = external->epoch};
    // No shell expands the ~ of NAME=~/folder in an argument.
    const char *home = getenv("HOME");
    if (text_starts(value, "~/") && home && *home)
        value = path_join(arena, home, value + 2);
    if (strchr(value, '/'))
        external->prefix = path_absolute(arena, value);
    else
        external->version = version_parse(arena, value);
    return external->prefix || external->version ||
           error_set(error, ERROR_INPUT,
                     "--external %s: '%s' is no version, and a prefix has a '/' in it, as in ./%s",
                     text, value, value);
}

static bool add_switches(struct arena *arena, struct request *request, strings names, bool on,
                         struct error *error)
{
    FOR_EACH (name, names)
        if (!request_switch(arena, request, *name, on, (struct origin){0}, error))
            return false;
    return true;
}

// Only the variant can take a package over from its base. A spec on the command line that names a
// package of the base is a demand on the base's node.
static bool names_node_of_base(const struct request *request, const struct spec *spec)
{
    FOR_EACH (root, request->roots)
        if (text_equal(root->spec.name, spec->name))
            return false;
    return request->base && graph_find_spec(request->base, spec);
}

// A bare name on the command line means each of the variant's roots of that package, as far as its
// range overlaps their slots. If there is none, the spec is a new root.
static void add_root(const struct project *project, struct request *request, struct spec spec)
{
    strings meant = {0};
    FOR_EACH (root, project->variant.roots) {
        struct identity identity = spec_identity(&root->spec);
        const char *id = identity_id(project->arena, &identity);
        if (!identity_is_bound_by(&identity, &spec) || strings_have(meant, id))
            continue;
        struct requested_spec same_node = {.spec = spec};
        same_node.spec.slot = identity.slot;
        same_node.spec.compiler = identity.compiler;
        PUSH(project->arena, request->roots, same_node);
        PUSH(project->arena, meant, id);
    }
    if (!meant.count)
        PUSH(project->arena, request->roots, {.spec = spec});
}

static bool add_roots(const struct project *project, struct request *request, strings specs,
                      struct error *error)
{
    FOR_EACH (text, specs) {
        struct requested_spec root = {0};
        if (!spec_parse(project->arena, *text, &root.spec, error))
            return false;
        if (names_node_of_base(request, &root.spec))
            PUSH(project->arena, request->constraints, root);
        else
            add_root(project, request, root.spec);
    }
    if (request->roots.count)
        return true;
    if (project->options.variant)
        return error_set(error, ERROR_INPUT,
                         "the variant %s names no package; give it stack { \"NAME\" }",
                         request->variant);
    return error_set(error, ERROR_INPUT,
                     "there is nothing to work on; name a package, or a stack with --variant "
                     "NAME (`hpcbuild list` shows both)");
}

static bool variant_places(const struct request *variant, const char *name)
{
    FOR_EACH (external, variant->externals)
        if (text_equal(external->name, name))
            return external->prefix;
    return false;
}

// Whether this --external tells where an external of the base is, which neither variant does.
static bool is_for_base(const struct project *project, const struct graph *base, const char *text)
{
    const char *name = text_slice(project->arena, text, strcspn(text, "="));
    const struct node *node = base ? graph_find(base, name) : NULL;
    return node && node->external && !variant_places(&project->base->variant, name) &&
           !variant_places(&project->variant, name);
}

static bool resolve_alone(const struct project *base, const struct request_options *options,
                          struct graph *graph, struct error *error)
{
    const struct stack_request *made = stack_request_make(base, options, error);
    return made && stack_request_resolve(base, options, made, graph, error);
}

// NULL on failure.
static const struct graph *resolve_base(const struct project *project,
                                        const struct request_options *above, struct error *error)
{
    struct graph *graph = NEW(project->arena, struct graph);
    struct request_options options = {.gcc_from_lock = above->gcc_from_lock, .is_base = true};
    bool resolved = resolve_alone(project->base, &options, graph, error);
    FOR_EACH (text, above->externals)
        if (resolved && is_for_base(project, graph, *text))
            PUSH(project->arena, options.externals, *text);
    if (options.externals.count)
        resolved = resolve_alone(project->base, &options, graph, error);
    return resolved || project_blame_base(project, error) ? graph : NULL;
}

static bool apply_options(const struct project *project, const struct request_options *options,
                          struct request *request, struct error *error)
{
    struct arena *arena = project->arena;
    if (!add_roots(project, request, options->specs, error))
        return false;
    FOR_EACH (text, options->externals)
        if (!is_for_base(project, request->base, *text) &&
            !add_external(arena, request, *text, error))
            return false;
    FOR_EACH (external, request->externals)
        if (!external_probe(arena, project->catalog, &project->target, external, error))
            return false;
    return add_switches(arena, request, options->with, true, error) &&
           add_switches(arena, request, options->without, false, error);
}

struct stack_request *stack_request_make(const struct project *project,
                                         const struct request_options *options, struct error *error)
{
    struct arena *arena = project->arena;
    struct stack_request *made = NEW(arena, struct stack_request);
    struct request *request = &made->request;
    made->variant = request_copy(arena, &project->variant);
    request_compilers_learn(project, options->gcc_from_lock, &made->variant);
    if (project->base && !(made->variant.base = resolve_base(project, options, error)))
        return NULL;
    FOR_EACH (text, options->pins)
        if (!add_pin(arena, &made->variant, *text, error))
            return NULL;
    *request = request_copy(arena, &made->variant);
    if (!apply_options(project, options, request, error))
        return NULL;
    lock_prefer(project->lock, request);
    lock_prefer(project->lock, &made->variant);
    return class_versions_read(arena, request, error) ? made : NULL;
}

static bool binds_a_node(const struct graph *graph, const struct spec *constraint)
{
    FOR_EACH (node, graph->nodes)
        if (identity_is_bound_by(&(*node)->identity, constraint))
            return true;
    return false;
}

static void warn_of_unused_options(const struct project *project,
                                   const struct request_options *options,
                                   const struct request *request, const struct graph *graph)
{
    const struct progress *progress = project->runtime->progress;
    FOR_EACH (requested, request->constraints)
        if (requested->pinned && !binds_a_node(graph, &requested->spec))
            progress_report(progress, PROGRESS_NOTE, "warning",
                            "the pin '%s' does nothing, since %s is %s %s's stack",
                            spec_text(project->arena, &requested->spec),
                            spec_id(project->arena, &requested->spec),
                            graph_find_spec(graph, &requested->spec) ? "only in other slots of"
                                                                     : "not in",
                            request->variant);
    FOR_EACH (external, request->externals)
        if (!external->origin.file && !options->in_matrix &&
            !graph_find_named(project->arena, graph, external->name).count)
            progress_report(progress, PROGRESS_NOTE, "warning",
                            "--external %s does nothing, since that is not in this stack; a "
                            "feature may bring it in, as in --with %s",
                            external->name, external->name);
}

bool stack_request_resolve(const struct project *project, const struct request_options *options,
                           const struct stack_request *request, struct graph *graph,
                           struct error *error)
{
    if (!resolve(project->arena, project->catalog, &request->request, &request->variant, graph,
                 error) ||
        !base_words_check(project, graph, error))
        return false;
    kept_releases_add(project, &options->rebuild, options->is_base, graph);
    warn_of_unused_options(project, options, &request->request, graph);
    return !project->options.locked || lock_covers(project->lock, graph, error);
}

static void add_option(struct arena *arena, strings *arguments, const char *name, const char *value)
{
    if (value)
        STRINGS_ADD(arena, arguments, name, value);
}

static void add_options(struct arena *arena, strings *arguments, const char *name, strings values)
{
    FOR_EACH (value, values)
        add_option(arena, arguments, name, *value);
}

strings stack_request_arguments(const struct project *project,
                                const struct request_options *options)
{
    struct arena *arena = project->arena;
    strings arguments = {0};
    add_option(arena, &arguments, "--variant", project->options.variant);
    add_options(arena, &arguments, "--with", options->with);
    add_options(arena, &arguments, "--without", options->without);
    add_options(arena, &arguments, "--external", options->externals);
    add_options(arena, &arguments, "--pin", options->pins);
    add_option(arena, &arguments, "--arch", project->options.arch);
    add_options(arena, &arguments, "--recipes", project->options.recipes);
    add_option(arena, &arguments, "--lock", project->options.lock);
    add_option(arena, &arguments, "--base-lock", project->options.base_lock);
    if (project->options.locked)
        PUSH(arena, arguments, "--locked");
    add_option(arena, &arguments, "--source", project->runtime->options->source);
    add_option(arena, &arguments, "--sandbox", project->options.sandbox);
    add_option(arena, &arguments, "--isolation", project->options.isolation);
    return arguments;
}

static strings ids_of(struct arena *arena, node_list nodes)
{
    strings ids = {0};
    FOR_EACH (node, nodes)
        PUSH(arena, ids, (*node)->id);
    return ids;
}

node_list stack_nodes(struct arena *arena, const struct graph *graph, const char *name,
                      struct error *error)
{
    node_list nodes = {0};
    FOR_EACH (each, graph->nodes) {
        const struct node *node = *each;
        bool is_own = !node->in_base && !node->identity.build_only;
        if (text_equal(node->id, name) || base_node_is_named(node, name) ||
            (is_own && identity_is_named(&node->identity, name)))
            PUSH(arena, nodes, *each);
    }
    if (nodes.count)
        return nodes;
    node_list same_package = graph_find_named(arena, graph, id_package(arena, name));
    strings ids = ids_of(arena, same_package.count ? same_package : graph->nodes);
    const char *hint = same_package.count ? "" : text_did_you_mean(arena, name, ids);
    if (!*hint)
        hint = text_format(arena, "; it has %s", strings_join(arena, ids, ", "));
    error_set(error, ERROR_INPUT, "'%s' is not in this stack%s", name, hint);
    return nodes;
}

const struct node *stack_node(struct arena *arena, const struct graph *graph, const char *name,
                              struct error *error)
{
    node_list nodes = stack_nodes(arena, graph, name, error);
    FOR_EACH (node, nodes)
        if (nodes.count == 1 || text_equal((*node)->id, name))
            return *node;
    if (nodes.count)
        error_set(error, ERROR_INPUT, "this stack has %s more than once; name one of %s", name,
                  strings_join(arena, ids_of(arena, nodes), ", "));
    return NULL;
}

bool stack_select(struct arena *arena, const struct graph *graph, strings only, node_list *nodes,
                  struct error *error)
{
    node_list all = graph->nodes;
    bool *wanted = NEW_ARRAY(arena, bool, all.count);
    FOR_EACH (node, all)
        wanted[(*node)->index] = !only.count && !(*node)->kept_for;
    FOR_EACH (id, only) {
        node_list named = stack_nodes(arena, graph, *id, error);
        if (!named.count)
            return false;
        FOR_EACH (node, named)
            wanted[(*node)->index] = true;
    }
    for (size_t i = all.count; i-- > 0;)
        FOR_EACH (edge, all.items[i]->edges) {
            wanted[edge->node->index] |= wanted[i];
            wanted[node_as_compiled_by(all.items[i], edge->node)->index] |= wanted[i];
        }
    FOR_EACH (node, all)
        if (wanted[(*node)->index])
            PUSH(arena, *nodes, *node);
    return true;
}
