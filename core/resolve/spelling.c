#include "resolve/spelling.h"

#include "util/map.h"

struct vocabulary {
    struct arena *arena;
    struct catalog *catalog;
    const struct graph *answer; // has no nodes if the request has no answer
    strings features;
    struct map known;
    bool complete; // `features` has those of every recipe in the catalog
};

static void add_features(struct vocabulary *vocabulary, const struct recipe *recipe)
{
    FOR_EACH (feature, recipe->features) {
        if (!map_get(&vocabulary->known, feature->name))
            PUSH(vocabulary->arena, vocabulary->features, feature->name);
        map_put(vocabulary->arena, &vocabulary->known, feature->name, feature);
    }
}

// Reading every recipe is slow, so it is done only for a name that no recipe in the answer has.
// Recipes that fail to load are skipped.
static bool is_feature(struct vocabulary *vocabulary, const char *name)
{
    if (!map_get(&vocabulary->known, name) && !vocabulary->complete) {
        strings packages = catalog_recipe_names(vocabulary->catalog);
        FOR_EACH (package, packages) {
            AUTO_ERROR struct error ignored = {0};
            const struct recipe *recipe =
                catalog_recipe(vocabulary->catalog, *package, (struct origin){0}, &ignored);
            if (recipe)
                add_features(vocabulary, recipe);
        }
        vocabulary->complete = true;
    }
    return map_get(&vocabulary->known, name);
}

static bool check_with(struct vocabulary *vocabulary, const struct requested_spec *requested,
                       struct error *error)
{
    const char *name = requested->spec.name;
    if (is_feature(vocabulary, name))
        return true;
    const char *hint = catalog_has_recipe(vocabulary->catalog, name)
                           ? "; it is a package, so give it as a spec of its own"
                           : text_did_you_mean(vocabulary->arena, name, vocabulary->features);
    return origin_error(error, requested->origin, "no recipe has a feature '%s'%s", name,
                        *hint ? hint : "; `hpcbuild info NAME` shows a package's features");
}

bool spelling_check_compiler(const struct request *request, const struct spec *spec,
                             struct origin origin, struct error *error)
{
    if (request_compiler(request, spec->compiler))
        return true;
    AUTO_ARENA struct arena *arena = arena_new();
    strings known = {0};
    FOR_EACH (compiler, request->compilers)
        PUSH(arena, known, compiler->name);
    const char *hint = text_did_you_mean(arena, spec->compiler, known);
    if (text_equal(spec->compiler, "gcc"))
        hint = "; a spec without % gets the build root's gcc";
    if (!*hint && known.count)
        hint = text_format(arena, "; it has %s", strings_join(arena, known, ", "));
    if (!*hint)
        hint =
            text_format(arena, "; add compiler \"%s\" { cc = ... } to a variant", spec->compiler);
    return origin_error(error, origin, "%s declares no compiler '%s'%s", request->variant,
                        spec->compiler, hint);
}

static node_list nodes_of_base(struct arena *arena, const struct request *request, const char *name)
{
    return request->base ? graph_find_named(arena, request->base, name) : (node_list){0};
}

// Refuses `app:5` where the stack has only `app:5%intel`, and the other way round.
static bool check_compiler_of_id(const struct vocabulary *vocabulary, const struct request *request,
                                 const struct spec *spec, struct origin origin, struct error *error)
{
    struct arena *arena = vocabulary->arena;
    if (spec_is_bare(spec) || !vocabulary->answer->nodes.count)
        return true;
    node_list nodes = graph_find_named(arena, vocabulary->answer, spec->name);
    node_list in_base = nodes_of_base(arena, request, spec->name);
    FOR_EACH (node, in_base)
        PUSH(arena, nodes, *node);
    strings in_slot = {0};
    FOR_EACH (node, nodes) {
        if (identity_matches(&(*node)->identity, spec))
            return true;
        if (text_equal((*node)->identity.slot, spec->slot))
            strings_add_once(arena, &in_slot, (*node)->id);
    }
    return !in_slot.count ||
           origin_error(error, origin,
                        "%s has no %s, only %s; an id means one node, so write such an id, or the "
                        "name alone",
                        request->variant, spec_id(arena, spec), strings_join(arena, in_slot, ", "));
}

// Refuses an id that means no node, since what is said of that id would be ignored in silence.
static bool check_id(const struct vocabulary *vocabulary, const struct request *request,
                     const struct spec *spec, struct origin origin, struct error *error)
{
    struct arena *arena = vocabulary->arena;
    // A variant may inherit words about a slot that its `without` has removed.
    FOR_EACH (without, request->without)
        if (text_equal(without->spec.name, spec->name) ||
            text_equal(without->spec.name, spec_id(arena, spec)))
            return true;
    strings slots = {0};
    FOR_EACH (root, request->roots)
        if (text_equal(root->spec.name, spec->name))
            PUSH(arena, slots, root->spec.slot);
    node_list in_base = nodes_of_base(arena, request, spec->name);
    FOR_EACH (node, in_base)
        PUSH(arena, slots, (*node)->identity.slot);
    if (spec->slot && !strings_have(slots, spec->slot))
        return origin_error(error, origin,
                            "%s has no slot %s:%s; add it to `stack`, or write the name alone",
                            request->variant, spec->name, spec->slot);
    if (spec->compiler && slots.count && !strings_have(slots, spec->slot))
        return origin_error(error, origin, "%s has %s only in slots; write one, as in %s:%s%%%s",
                            request->variant, spec->name, spec->name, slots.items[0],
                            spec->compiler);
    return spelling_check_compiler(request, spec, origin, error) &&
           check_compiler_of_id(vocabulary, request, spec, origin, error);
}

static bool check_without(struct vocabulary *vocabulary, const struct requested_spec *requested,
                          struct error *error)
{
    const char *name = id_package(vocabulary->arena, requested->spec.name);
    if (catalog_has_recipe(vocabulary->catalog, name) || is_feature(vocabulary, name))
        return true;
    strings known = {0};
    strings_add_all(vocabulary->arena, &known, vocabulary->features);
    strings_add_all(vocabulary->arena, &known, catalog_recipe_names(vocabulary->catalog));
    const char *hint = text_did_you_mean(vocabulary->arena, name, known);
    return origin_error(error, requested->origin, "there is no feature or package '%s'%s", name,
                        *hint ? hint : "; `hpcbuild info NAME` shows a package's features");
}

static bool check_package(struct catalog *catalog, const struct spec *spec, struct origin origin,
                          struct error *error)
{
    if (!spec->features.count && catalog_has_recipe(catalog, spec->name))
        return true;
    const struct recipe *recipe = catalog_recipe(catalog, spec->name, origin, error);
    return recipe && recipe_check_features(recipe, spec, origin, error);
}

static bool check_specs(struct vocabulary *vocabulary, const struct request *request,
                        requested_specs specs, struct error *error)
{
    FOR_EACH (requested, specs)
        if (!check_package(vocabulary->catalog, &requested->spec, requested->origin, error) ||
            !check_id(vocabulary, request, &requested->spec, requested->origin, error))
            return false;
    return true;
}

bool spelling_check(struct catalog *catalog, const struct request *request,
                    const struct graph *answer, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct vocabulary vocabulary = {.arena = arena, .catalog = catalog, .answer = answer};
    FOR_EACH (node, answer->nodes)
        add_features(&vocabulary, (*node)->recipe);
    FOR_EACH (requested, request->with)
        if (!check_with(&vocabulary, requested, error))
            return false;
    FOR_EACH (requested, request->without)
        if (!check_without(&vocabulary, requested, error))
            return false;
    if (!check_specs(&vocabulary, request, request->constraints, error) ||
        !check_specs(&vocabulary, request, request->build_against, error))
        return false;
    struct spec spec;
    FOR_EACH (external, request->externals)
        if (!id_parse(arena, external->name, &spec, error) ||
            !check_package(catalog, &spec, external->origin, error) ||
            !check_id(&vocabulary, request, &spec, external->origin, error))
            return false;
    FOR_EACH (setting, request->packages)
        if (!id_parse(arena, setting->package, &spec, error) ||
            !check_id(&vocabulary, request, &spec, setting->origin, error))
            return false;
    return true;
}
