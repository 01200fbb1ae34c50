// The checks that need resolving: each release, feature and variant must resolve, and its build
// steps must be valid.
#include "lint/checks.h"

#include "fleet/class_versions.h"
#include "model/base.h"
#include "model/placeholder.h"
#include "network/network.h"
#include "resolve/resolve.h"

static void check_steps(struct lint *lint, struct arena *arena, const struct graph *graph,
                        const char *name)
{
    // Lint reads no installed copy, so any folder will do for an external's placeholders.
    FOR_EACH (node, graph->nodes)
        if ((*node)->external)
            (*node)->layout = (struct layout){.prefix = "/", .include = "/", .lib = "/"};
    const struct node *node = graph_find(graph, name);
    AUTO_ERROR struct error error = {0};
    if (!node->external &&
        !catalog_build_steps(lint->catalog, arena, node, &(step_list){0}, &error))
        lint_report_error(lint, "bad-step", &error);
    // A test with `needs` may name packages that this graph lacks.
    FOR_EACH (test, node->recipe->tests)
        if (!node->external && !test->needs.count && node_matches(node, &test->when) &&
            !placeholders_expand(arena, node, test->script, test->origin, &error))
            lint_report_error(lint, "bad-step", &error);
}

// Makes a dependency an external if the rule needs a version of it that its recipe has no release
// for.
static void add_needed_externals(struct lint *lint, struct arena *arena, struct request *request)
{
    const struct requested_spec *root = request->roots.items;
    const struct recipe *recipe = lint_load(lint, root->spec.name, root->origin);
    FOR_EACH (rule, recipe->depends) {
        const struct recipe *needed = lint_load(lint, rule->spec.name, rule->origin);
        if (needed && needed->installed && !recipe_has_release_in(needed, rule->spec.range) &&
            range_intersect(arena, rule->when.range, root->spec.range).count)
            request_external(arena, request, needed->name);
    }
}

// False if the spec has no answer, and `error` then says why. Any other fault is reported here.
static bool try_spec(struct lint *lint, struct spec spec, struct origin origin, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct request request = {.variant = "generic", .target = lint->target},
                   variant_request = request;
    PUSH(arena, request.roots, {.spec = spec, .origin = origin});
    add_needed_externals(lint, arena, &request);
    struct graph graph = {0};
    if (resolve(arena, lint->catalog, &request, &variant_request, &graph, error))
        check_steps(lint, arena, &graph, spec.name);
    else if (error->kind == ERROR_INPUT)
        lint_report_error(lint, "unresolvable", error);
    else
        return false;
    return true;
}

// The solver never changes a default feature by itself, but a user can. So try changing each
// feature alone, and then turning all of them off.
static bool try_other_features(struct lint *lint, const struct recipe *recipe, struct spec spec,
                               struct origin origin)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error ignored = {0};
    struct spec all_off = spec;
    UNSHARE(arena, all_off.features);
    FOR_EACH (feature, recipe->features) {
        if (settings_find(all_off.features, feature->name))
            continue;
        PUSH(arena, all_off.features, {feature->name, false});
        struct spec changed = spec;
        UNSHARE(arena, changed.features);
        PUSH(arena, changed.features, {feature->name, !feature->default_on});
        if (try_spec(lint, changed, origin, &ignored))
            return true;
    }
    return try_spec(lint, all_off, origin, &ignored);
}

static void check_choice(struct lint *lint, const struct recipe *recipe, struct spec spec,
                         struct origin origin)
{
    AUTO_ERROR struct error error = {0};
    if (!try_spec(lint, spec, origin, &error) && !try_other_features(lint, recipe, spec, origin))
        lint_report(lint, "never-chosen", origin, "%s can never be chosen: %s",
                    spec_text(lint->arena, &spec), error.text);
}

void check_choices(struct lint *lint, const struct recipe *recipe)
{
    struct arena *arena = lint->arena;
    size_t before = lint->problems.count;
    FOR_EACH (release, recipe->releases) {
        struct spec spec = spec_any(recipe->name);
        // The range holds only this release. The plain spec "2.1" would also match 2.1.3.
        spec.range =
            range_between(arena, release->version, text_format(arena, "%s.0~", release->version));
        spec.range_text = release->version;
        check_choice(lint, recipe, spec, release->origin);
    }
    if (before < lint->problems.count)
        return;
    FOR_EACH (feature, recipe->features) {
        if (!spec_fits_target(&feature->when, &lint->target) ||
            !recipe_has_release_in(recipe, feature->when.range))
            continue;
        struct spec spec = spec_any(recipe->name);
        spec.range = feature->when.range;
        spec.range_text = feature->when.range_text;
        PUSH(arena, spec.features, {feature->name, true});
        check_choice(lint, recipe, spec, feature->origin);
    }
}

bool check_base(struct lint *lint, struct request *variant)
{
    AUTO_ERROR struct error error = {0};
    struct request *base = NEW(lint->arena, struct request), again = {0};
    struct graph *graph = NEW(lint->arena, struct graph);
    base->target = variant->target;
    if (!catalog_variant(lint->catalog, variant->builds_on, base, &error))
        lint_report(lint, "unresolvable", variant->builds_on_origin, "%s", error.text);
    else if (!base_inherit(lint->arena, variant, base, &error))
        lint_report_error(lint, "unresolvable", &error);
    else if (class_versions_read(lint->arena, base, &error) &&
             resolve(lint->arena, lint->catalog, base, base, graph, &error))
        variant->base = graph;
    else
        lint_report(lint, "unresolvable", variant->builds_on_origin,
                    "the base %s does not resolve: %s", base->variant, error.text);
    return catalog_variant(lint->catalog, variant->variant, &again, &error) && variant->base;
}

void check_stack(struct lint *lint, struct request *variant)
{
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error error = {0};
    struct graph graph = {0};
    if (class_versions_read(lint->arena, variant, &error) &&
        resolve(arena, lint->catalog, variant, variant, &graph, &error) &&
        network_check(&graph, &error)) {
        FOR_EACH (node, graph.nodes)
            if (!(*node)->in_base)
                check_steps(lint, arena, &graph, (*node)->id);
    } else if (error.kind == ERROR_INPUT) {
        lint_report_error(lint, "unresolvable", &error);
    } else {
        lint_report(lint, "unresolvable", variant->roots.items[variant->roots.count - 1].origin,
                    "the variant %s does not resolve: %s", variant->variant, error.text);
    }
}
