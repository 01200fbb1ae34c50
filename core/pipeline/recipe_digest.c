#include "pipeline/recipe_digest.h"

#include "util/hash.h"

static const struct layout any_layout = {
    .prefix = "/prefix", .include = "/include", .lib = "/lib", .runpath = "/lib"};

// The node's features, less the changes that make it a flavour.
static settings usual_features(struct arena *arena, const struct node *node)
{
    settings features = node->features;
    UNSHARE(arena, features);
    FOR_EACH (feature, features) {
        const char *change = text_format(arena, "%s%s", feature->on ? "" : "no", feature->name);
        if (strings_have(node->identity.flavour, change))
            feature->on = !feature->on;
    }
    return features;
}

static void add_stand_in_edge(struct arena *arena, struct node *node, const char *package)
{
    struct recipe *recipe = NEW(arena, struct recipe);
    struct node *dependency = NEW(arena, struct node);
    recipe->name = package;
    *dependency = (struct node){.recipe = recipe, .layout = any_layout, .index = node->edges.count};
    PUSH(arena, node->edges, {.node = dependency});
}

// A node whose steps name no folder of this host, of its compiler or of a flavour.
static struct node stand_in_for(struct arena *arena, const struct node *node)
{
    static const struct compiler any_compiler = {0};
    struct node stand_in = *node;
    stand_in.features = usual_features(arena, node);
    stand_in.layout = any_layout;
    stand_in.compiler = &any_compiler;
    stand_in.edges = (__typeof__(stand_in.edges)){0};
    strings packages = {0};
    node_list closure = node_closure(arena, node);
    FOR_EACH (rule, node->recipe->depends)
        PUSH(arena, packages, rule->spec.name);
    FOR_EACH (dependency, closure)
        PUSH(arena, packages, (*dependency)->recipe->name);
    strings_drop_repeats(&packages);
    FOR_EACH (package, packages)
        add_stand_in_edge(arena, &stand_in, *package);
    return stand_in;
}

static void add_field(struct buffer *text, const char *label, const char *value)
{
    if (value)
        hash_field(text, label, value);
}

// Planning reports a recipe whose steps cannot be made, so that is no error here.
static void add_steps(struct buffer *text, struct catalog *catalog, const struct node *node)
{
    AUTO_ERROR struct error ignored = {0};
    struct node stand_in = stand_in_for(text->arena, node);
    step_list steps = {0};
    catalog_build_steps(catalog, text->arena, &stand_in, &steps, &ignored);
    FOR_EACH (step, steps)
        add_field(text, step->phase, step->script);
    FOR_EACH (feature, stand_in.features)
        add_field(text, feature->on ? "with" : "without", feature->name);
}

// Whether a declaration applies to this release in some flavour, and with some compiler.
static bool may_apply(const struct node *node, const struct spec *when)
{
    return range_contains(when->range, node->version) && spec_fits_target(when, node->target);
}

static void add_patches_and_flags(struct buffer *text, const struct node *node)
{
    FOR_EACH (patch, node->recipe->patches) {
        AUTO_ERROR struct error ignored = {0};
        if (may_apply(node, &patch->when))
            add_field(text, "patch", hash_file(text->arena, patch->path, &ignored));
    }
    FOR_EACH (flags, node->recipe->flags) {
        if (!may_apply(node, &flags->when))
            continue;
        FOR_EACH (argument, flags->configure)
            add_field(text, "configure", *argument);
        add_field(text, "cflags", flags->cflags);
        add_field(text, "cxxflags", flags->cxxflags);
        add_field(text, "fcflags", flags->fcflags);
        add_field(text, "cppflags", flags->cppflags);
        add_field(text, "ldflags", flags->ldflags);
    }
    FOR_EACH (exception, node->recipe->unhardened)
        if (may_apply(node, &exception->when))
            buffer_add(text, "unharden %d\n", (int)exception->part);
    FOR_EACH (second, node->recipe->second_sources)
        if (may_apply(node, &second->when))
            add_field(text, second->name, second->place);
}

const char *recipe_digest(const struct project *project, const struct node *node)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct buffer text = {.arena = scratch};
    buffer_add(&text, "date %lld\n", node->release->source_date);
    add_field(&text, "cpu", project->variant.cpu);
    add_field(&text, "prefix", node->setting->prefix);
    add_field(&text, "libdir", node->setting->libdir);
    add_steps(&text, project->catalog, node);
    add_patches_and_flags(&text, node);
    return text_slice(project->arena, hash_text(scratch, buffer_text(&text)), 16);
}

void recipe_digests_record(const struct project *project, const struct graph *graph)
{
    lock_record_graph(project->lock, graph);
    FOR_EACH (each, graph->nodes) {
        const struct node *node = *each;
        if (node->external || node->in_base || node->identity.build_only)
            continue;
        lock_record_recipe(project->lock, node, recipe_digest(project, node));
        if (node->kept)
            lock_record_recipe(project->lock, node->kept, recipe_digest(project, node->kept));
    }
}
