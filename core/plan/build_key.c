#include "plan/build_key.h"

#include "plan/needs.h"
#include "util/hash.h"
#include "util/json.h"

// Raise this number when a change to hpcbuild, such as to the sandbox, makes the same inputs give
// other bytes. Every stored build is then made again.
enum { BUILD_RULES = 2 };

// The items are the name, version, distribution and architecture, then each "+FEATURE" or
// "-FEATURE".
static strings node_items(struct arena *arena, const struct node *node)
{
    strings items = {0};
    STRINGS_ADD(arena, &items, node->recipe->name, node->version, node->target->dist,
                node->target->arch);
    FOR_EACH (feature, node->features)
        PUSH(arena, items, text_format(arena, "%c%s", feature->on ? '+' : '-', feature->name));
    return items;
}

static json_t *node_json(strings items)
{
    const char **item = items.items;
    json_t *object = json_pack("{ss ss ss ss}", "name", item[0], "version", item[1], "dist",
                               item[2], "arch", item[3]);
    json_t *features = json_section(object, "features");
    for (size_t i = 4; i < items.count; i++)
        json_object_set_new(features, item[i] + 1, json_boolean(item[i][0] == '+'));
    return object;
}

static json_t *source_json(const struct chosen_source *chosen)
{
    json_t *object = json_object();
    json_set_text(object, "digest", chosen->digest);
    json_set_text(object, "inside", chosen->source->inside);
    return object;
}

static strings patch_digests(struct arena *arena, const struct build *build)
{
    strings digests = {0};
    FOR_EACH (patch, build->patches)
        PUSH(arena, digests, (*patch)->digest);
    return digests;
}

// Each step is two items: its phase and its script.
static json_t *steps_json(strings items)
{
    json_t *list = json_array();
    for (size_t i = 0; i < items.count; i += 2) {
        json_t *object = json_object();
        json_set_text(object, "phase", items.items[i]);
        json_set_text(object, "script", items.items[i + 1]);
        json_array_append_new(list, object);
    }
    return list;
}

// The sandbox mounts each dependency's files, and the dependency's key identifies those files.
static json_t *dependencies_json(const struct plan *plan, node_list closure)
{
    json_t *object = json_object();
    FOR_EACH (dependency, closure) {
        const struct build *build = plan->builds[node_as_compiled(*dependency)->index];
        json_set_text(object, (*dependency)->id, build->key);
    }
    return object;
}

// The build root's gcc is covered by the root's packages.
static json_t *compiler_json(const struct build *build)
{
    const struct compiler *compiler = build->node->compiler;
    json_t *object = json_object();
    json_set_text(object, "family", compiler_family_name(compiler->family));
    json_set_text(object, "version", compiler->version);
    json_set_text(object, "files", build->compiler_files);
    return object;
}

// Returns the canonical text of the value, and frees the value.
static const char *text_of(struct arena *arena, json_t *value)
{
    json_auto_t *owned = value;
    return json_canonical(arena, owned);
}

// Returns the canonical text of to_json(items), which is worked out once for equal items.
static const char *list_text(struct arena *arena, struct key_parts *parts, const char *name,
                             json_t *(*to_json)(strings), strings items)
{
    const char *all = strings_as_key(arena, name, items);
    const char *text = map_get(&parts->known, all);
    if (!text) {
        text = text_of(parts->arena, to_json(items));
        map_put(parts->arena, &parts->known, text_copy(parts->arena, all), text);
    }
    return text;
}

// A member of a JSON object, whose value is canonical text already. A NULL value is left out.
struct member {
    const char *name, *value;
};

// The members must be sorted by name, as canonical JSON has them.
static const char *object_text(struct arena *arena, const struct member *members, size_t count)
{
    strings pieces = {0};
    for (size_t i = 0; i < count; i++)
        if (members[i].value)
            STRINGS_ADD(arena, &pieces, pieces.count ? ",\"" : "{\"", members[i].name,
                        "\":", members[i].value);
    PUSH(arena, pieces, "}");
    return strings_join(arena, pieces, "");
}

static json_t *only_item_json(strings items)
{
    return json_any_text(items.items[0]);
}

static const char *string_text(struct arena *arena, struct key_parts *parts, const char *text)
{
    strings items = {.items = &text, .count = 1};
    return text ? list_text(arena, parts, "text", only_item_json, items) : NULL;
}

static const char *root_text(struct arena *arena, struct key_parts *parts, const struct plan *plan,
                             const struct system_packages *installed, const struct build *build)
{
    strings packages = needs_packages(arena, build->system, build->node->target);
    strings versions = system_versions(installed, packages);
    struct member members[] = {
        {"etc", list_text(arena, parts, "etc", json_strings, plan->root->etc)},
        {"identity", string_text(arena, parts, plan->root->identity)},
        {"isolated", plan->isolated ? "true" : "false"},
        {"packages", list_text(arena, parts, "package", json_strings, versions)},
    };
    return object_text(arena, members, COUNT_OF(members));
}

const char *build_key_inputs(struct arena *arena, struct key_parts *parts, const struct plan *plan,
                             const struct system_packages *installed, node_list closure,
                             const struct build *build)
{
    strings steps = {0};
    FOR_EACH (step, build->steps)
        STRINGS_ADD(arena, &steps, step->phase, step->script);
    struct member members[] = {
        {"compiler", build->node->compiler->name ? text_of(arena, compiler_json(build)) : NULL},
        {"dependencies", text_of(arena, dependencies_json(plan, closure))},
        {"environment", list_text(arena, parts, "variable", json_strings, build->environment)},
        {"gcc_specs", string_text(arena, parts, build->gcc_specs)},
        {"node", list_text(arena, parts, "node", node_json, node_items(arena, build->node))},
        {"patches", list_text(arena, parts, "patch", json_strings, patch_digests(arena, build))},
        {"root", root_text(arena, parts, plan, installed, build)},
        {"rules", text_format(arena, "%d", BUILD_RULES)},
        {"source", text_of(arena, source_json(&build->source))},
        {"steps", list_text(arena, parts, "step", steps_json, steps)},
    };
    return object_text(arena, members, COUNT_OF(members));
}
