// The two functions that a recipe may define: build(b) and installed.version(text).
#include "model/version.h"
#include "recipes/catalog_state.h"
#include "util/hash.h"

static void set_text(lua_State *lua, const char *name, const char *text)
{
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, name);
}

static void push_facts(lua_State *lua, const struct node *node, strings arguments)
{
    lua_newtable(lua);
    set_text(lua, "name", node->recipe->name);
    set_text(lua, "version", node->version);
    set_text(lua, "prefix", node->layout.prefix);
    set_text(lua, "libdir", node_libdir(node));
    lua_pushlightuserdata(lua, (void *)node);
    lua_setfield(lua, -2, "node");
    lua_newtable(lua);
    for (size_t i = 0; i < arguments.count; i++) {
        lua_pushstring(lua, arguments.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, "arguments");
}

// Holds the function and each text of push_facts.
static const char *call_key(struct arena *arena, const struct node *node, strings arguments)
{
    struct buffer key = {.arena = arena};
    buffer_add(&key, "%d %s %s\n", node->recipe->build_function, node->recipe->name, node->version);
    hash_field(&key, "prefix", node->layout.prefix);
    hash_field(&key, "libdir", node_libdir(node));
    hash_list(&key, "argument", arguments);
    return buffer_text(&key);
}

static const step_list *call_build(struct catalog *catalog, const struct node *node,
                                   strings arguments, struct error *error)
{
    lua_State *lua = catalog->script.lua;
    script_push(&catalog->script, "builder", NULL);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, node->recipe->build_function);
    push_facts(lua, node, arguments);
    if (!script_call(&catalog->script, 2, (struct origin){node->recipe->file, 1}, error))
        return NULL;
    step_list *steps = NEW(catalog->arena, step_list);
    for (int i = 1; lua_rawgeti(lua, -1, i) == LUA_TTABLE; i++, lua_pop(lua, 3)) {
        lua_getfield(lua, -1, "phase");
        lua_getfield(lua, -2, "script");
        PUSH(catalog->arena, *steps,
             {text_copy(catalog->arena, lua_tostring(lua, -2)),
              text_copy(catalog->arena, lua_tostring(lua, -1))});
    }
    lua_pop(lua, 2);
    return steps;
}

// A matrix makes the same call for many cells. One that read the node may depend on more than its
// key, so it is made anew each time.
bool catalog_steps(struct catalog *catalog, const struct node *node, strings arguments,
                   step_list *steps, struct error *error)
{
    if (!node->recipe->build_function)
        return origin_error(
            error, (struct origin){node->recipe->file, 1},
            "this recipe does not say how to build; add: function build(b) b:autotools() end");
    AUTO_ARENA struct arena *scratch = arena_new();
    const char *key = call_key(scratch, node, arguments);
    const step_list *recorded = map_get(&catalog->known_steps, key);
    if (!recorded) {
        catalog->script.read_node = false;
        recorded = call_build(catalog, node, arguments, error);
        if (!recorded)
            return false;
        if (!catalog->script.read_node)
            map_put(catalog->arena, &catalog->known_steps, text_copy(catalog->arena, key),
                    recorded);
    }
    FOR_EACH (step, *recorded)
        PUSH(catalog->arena, *steps, *step);
    return true;
}

const char *catalog_read_version(struct catalog *catalog, const struct recipe *recipe,
                                 const char *text, struct error *error)
{
    lua_State *lua = catalog->script.lua;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, recipe->installed->version_function);
    lua_pushstring(lua, text);
    if (!script_call(&catalog->script, 1, recipe->installed->origin, error))
        return NULL;
    const char *found = lua_tostring(lua, -1);
    const char *version = found ? version_parse(catalog->arena, found) : NULL;
    if (!version)
        origin_error(error, recipe->installed->origin, "'%s' is not a version",
                     found ? found : "nil");
    lua_pop(lua, 1);
    return version;
}
