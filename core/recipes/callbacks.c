// The two functions that a recipe may define: build(b) and installed.version(text).
#include "model/version.h"
#include "recipes/catalog_state.h"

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

bool catalog_steps(struct catalog *catalog, const struct node *node, strings arguments,
                   step_list *steps, struct error *error)
{
    const struct recipe *recipe = node->recipe;
    if (!recipe->build_function)
        return origin_error(
            error, (struct origin){recipe->file, 1},
            "this recipe does not say how to build; add: function build(b) b:autotools() end");
    lua_State *lua = catalog->script.lua;
    script_push(&catalog->script, "builder", NULL);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, recipe->build_function);
    push_facts(lua, node, arguments);
    if (!script_call(&catalog->script, 2, (struct origin){recipe->file, 1}, error))
        return false;
    for (int i = 1; lua_rawgeti(lua, -1, i) == LUA_TTABLE; i++, lua_pop(lua, 3)) {
        lua_getfield(lua, -1, "phase");
        lua_getfield(lua, -2, "script");
        PUSH(catalog->arena, *steps,
             {text_copy(catalog->arena, lua_tostring(lua, -2)),
              text_copy(catalog->arena, lua_tostring(lua, -1))});
    }
    lua_pop(lua, 2);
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
