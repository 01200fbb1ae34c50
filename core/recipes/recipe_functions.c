// Calls the two functions that a recipe may define: build(b) and installed.version(text).
#include "model/placeholder.h"
#include "model/version.h"
#include "recipes/catalog.h"
#include "recipes/catalog_state.h"
#include "recipes/node_questions.h"
#include "util/hash.h"

// The arguments of one `configure`, or of one feature in its chosen state.
struct switch_group {
    strings switches;
    int layer;     // see recipe.layer
    bool optional; // configure need not know them
    struct origin origin;
};
typedef VECTOR(struct switch_group) switch_groups;

static switch_groups active_switches(struct arena *arena, const struct node *node)
{
    switch_groups groups = {0};
    FOR_EACH (setting, node->features) {
        const struct feature *feature =
            recipe_feature(node->recipe, setting->name, node->version, node->target);
        if (!feature)
            continue;
        // A proof shows that the feature is off, even in a release that has no switch for it.
        bool has_proof = feature->proof.count || feature->proof_command;
        if (setting->on)
            PUSH(arena, groups, {feature->on, feature->on_layer, false, feature->origin});
        else
            PUSH(arena, groups, {feature->off, feature->off_layer, has_proof, feature->origin});
    }
    FOR_EACH (flags, node->recipe->flags)
        if (node_matches(node, &flags->when))
            PUSH(arena, groups, {flags->configure, flags->layer, flags->optional, flags->origin});
    return groups;
}

// configure obeys the last of two switches that disagree, so each amendment's go after the others.
static switch_groups sorted_by_layer(struct arena *arena, switch_groups groups, int last_layer)
{
    switch_groups sorted = {0};
    for (int layer = 0; layer <= last_layer; layer++)
        FOR_EACH (group, groups)
            if (group->layer == layer && group->switches.count)
                PUSH(arena, sorted, *group);
    return sorted;
}

static bool expand_switches(struct arena *arena, const struct node *node, switch_groups groups,
                            struct error *error)
{
    FOR_EACH (group, groups) {
        UNSHARE(arena, group->switches);
        FOR_EACH (text, group->switches) {
            *text = placeholders_expand(arena, node, *text, group->origin, error);
            if (!*text)
                return false;
        }
    }
    return true;
}

static void set_text(lua_State *lua, const char *name, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, name);
}

static void set_boolean(lua_State *lua, const char *name, bool value)
{
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, name);
}

// All that build(b) is given, but for its node, is one list of texts. The list is the key under
// which the call is remembered, and Lua's tables are made from nothing else. It starts with the
// fields of a Builder (see lua/builder.lua). The fields of each Switch (lua/switches.lua) follow.
enum {
    BUILDER_NAME,
    BUILDER_VERSION,
    BUILDER_PREFIX,
    BUILDER_LIBDIR,
    BUILDER_COMPILER_PREFIX,
    BUILDER_COMPILER_LDFLAGS,
    BUILDER_FIELDS
};
enum { SWITCH_TEXT, SWITCH_OPTIONAL, SWITCH_AMENDS_BUILD, SWITCH_FIELDS };

static strings build_arguments(struct arena *arena, const struct node *node, switch_groups groups)
{
    strings arguments = {0};
    const char *builder[] = {node->recipe->name,     node->version,
                             node->layout.prefix,    node_libdir(node),
                             node->compiler->prefix, compiler_runpath_flags(arena, node->compiler)};
    for (size_t i = 0; i < COUNT_OF(builder); i++)
        PUSH(arena, arguments, builder[i] ? builder[i] : "");
    FOR_EACH (group, groups)
        FOR_EACH (text, group->switches)
            STRINGS_ADD(arena, &arguments, *text, group->optional ? "yes" : "",
                        group->layer > node->recipe->build_layer ? "yes" : "");
    return arguments;
}

static void push_builder(lua_State *lua, strings arguments, struct questioned_node *questioned)
{
    lua_newtable(lua);
    set_text(lua, "name", arguments.items[BUILDER_NAME]);
    set_text(lua, "version", arguments.items[BUILDER_VERSION]);
    set_text(lua, "prefix", arguments.items[BUILDER_PREFIX]);
    set_text(lua, "libdir", arguments.items[BUILDER_LIBDIR]);
    set_text(lua, "compiler_prefix", arguments.items[BUILDER_COMPILER_PREFIX]);
    set_text(lua, "compiler_ldflags", arguments.items[BUILDER_COMPILER_LDFLAGS]);
    lua_pushlightuserdata(lua, questioned);
    lua_setfield(lua, -2, "node");
}

static void push_switches(lua_State *lua, strings arguments)
{
    lua_newtable(lua);
    lua_Integer count = 0;
    for (size_t first = BUILDER_FIELDS; first < arguments.count; first += SWITCH_FIELDS) {
        const char **fields = arguments.items + first;
        lua_createtable(lua, 0, SWITCH_FIELDS);
        set_text(lua, "text", fields[SWITCH_TEXT]);
        set_boolean(lua, "optional", *fields[SWITCH_OPTIONAL]);
        set_boolean(lua, "amends_build", *fields[SWITCH_AMENDS_BUILD]);
        lua_rawseti(lua, -2, ++count);
    }
}

// A finished call of build(b). A matrix would make the same call for many cells.
struct build_call {
    struct questioned_node questioned;
    step_list steps;
    bool passes_switches;
    const struct build_call *earlier; // had the same arguments, but got other answers
};

// Reads the Recording that is on top of Lua's stack, and pops it.
static void pop_recording(struct arena *arena, lua_State *lua, struct build_call *call)
{
    for (int i = 1; lua_rawgeti(lua, -1, i) == LUA_TTABLE; i++, lua_pop(lua, 3)) {
        lua_getfield(lua, -1, "phase");
        lua_getfield(lua, -2, "script");
        const char *phase = lua_tostring(lua, -2), *script = lua_tostring(lua, -1);
        PUSH(arena, call->steps, {text_copy(arena, phase), text_copy(arena, script)});
    }
    lua_getfield(lua, -2, "passes_switches");
    call->passes_switches = lua_toboolean(lua, -1);
    lua_pop(lua, 3);
}

// Calls the recipe's build(b), unless an earlier call had the same arguments and would have got
// the same answers from this node. Returns NULL on failure.
static const struct build_call *call_build(struct catalog *catalog, const struct node *node,
                                           strings arguments, struct error *error)
{
    const struct recipe *recipe = node->recipe;
    AUTO_ARENA struct arena *scratch = arena_new();
    const char *function = text_format(scratch, "%d", recipe->build_function);
    const char *key = strings_as_key(scratch, function, arguments);
    const struct build_call *latest = map_get(&catalog->build_calls, key);
    for (const struct build_call *known = latest; known; known = known->earlier)
        if (node_gives_same_answers(node, &known->questioned))
            return known;

    struct arena *arena = catalog->arena;
    struct build_call *call = NEW(arena, struct build_call);
    *call = (struct build_call){.questioned = {.node = node, .arena = arena}, .earlier = latest};
    lua_State *lua = catalog->interpreter.lua;
    interpreter_push(&catalog->interpreter, "builder", NULL);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, recipe->build_function);
    push_builder(lua, arguments, &call->questioned);
    push_switches(lua, arguments);
    if (!interpreter_call(&catalog->interpreter, 3, (struct origin){recipe->file, 1}, error))
        return NULL;
    pop_recording(arena, lua, call);
    map_put(arena, &catalog->build_calls, text_copy(arena, key), call);
    return call;
}

// An amendment that replaces build(b) may leave the switches that it inherits unused.
static bool refuse_unused_switches(const struct recipe *recipe, switch_groups groups,
                                   struct error *error)
{
    FOR_EACH (group, groups)
        if (group->layer >= recipe->build_layer)
            return origin_error(
                error, group->origin,
                "'%s' would have no effect: only b:autotools, b:cmake and b:meson pass "
                "switches on, and the build(b) of %s calls none. Call one of "
                "them, or move the switch into the script of b:sh",
                group->switches.items[0], recipe->name);
    return true;
}

bool catalog_build_steps(struct catalog *catalog, struct arena *arena, const struct node *node,
                         step_list *steps, struct error *error)
{
    const struct recipe *recipe = node->recipe;
    struct origin recipe_top = {recipe->file, 1};
    if (!recipe->build_function)
        return origin_error(
            error, recipe_top,
            "this recipe does not say how to build; add: function build(b) b:autotools() end");
    AUTO_ARENA struct arena *scratch = arena_new();
    switch_groups groups = sorted_by_layer(scratch, active_switches(scratch, node), recipe->layer);
    if (!expand_switches(scratch, node, groups, error))
        return false;
    const struct build_call *call =
        call_build(catalog, node, build_arguments(scratch, node, groups), error);
    if (!call)
        return false;
    FOR_EACH (step, call->steps)
        PUSH(arena, *steps, *step);
    return call->passes_switches || refuse_unused_switches(recipe, groups, error);
}

const char *catalog_read_version(struct catalog *catalog, const struct recipe *recipe,
                                 const char *text, struct error *error)
{
    lua_State *lua = catalog->interpreter.lua;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, recipe->installed->version_function);
    lua_pushstring(lua, text);
    if (!interpreter_call(&catalog->interpreter, 1, recipe->installed->origin, error))
        return NULL;
    const char *found = lua_tostring(lua, -1);
    const char *version = found ? version_parse(catalog->arena, found) : NULL;
    if (!version)
        origin_error(error, recipe->installed->origin, "'%s' is not a version",
                     found ? found : "nil");
    lua_pop(lua, 1);
    return version;
}
