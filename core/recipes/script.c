#include "recipes/script.h"

#include "recipes/host_functions.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

static bool load_modules(struct script *script, const char *share, struct error *error)
{
    lua_State *lua = script->lua;
    lua_getglobal(lua, "package");
    lua_pushfstring(lua, "%s/lua/?.lua", share);
    lua_setfield(lua, -2, "path");
    static const char *const modules[] = {"declare", "builder"};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        lua_getglobal(lua, "require");
        lua_pushstring(lua, modules[i]);
        if (lua_pcall(lua, 1, 0, 0) != LUA_OK)
            return error_set(error, ERROR_FAILED, "the installation of hpcbuild is damaged: %s",
                             lua_tostring(lua, -1));
    }
    lua_settop(lua, 0);
    return true;
}

bool script_open(struct script *script, struct arena *arena, const char *share, struct error *error)
{
    *script = (struct script){.arena = arena};
    script->lua = limits_open(&script->limits, error);
    if (!script->lua)
        return false;
    *(struct script **)lua_getextraspace(script->lua) = script;
    // Collecting waits until the heap is four times what was alive, not twice.
    lua_gc(script->lua, LUA_GCINC, 400, 0, 0);
    luaL_openlibs(script->lua);
    luaL_requiref(script->lua, "host", host_functions_open, false);
    return load_modules(script, share, error);
}

void script_close(struct script *script)
{
    limits_close(&script->limits);
    arena_free(script->scratch);
    *script = (struct script){0};
}

void script_push(struct script *script, const char *module, const char *name)
{
    lua_getfield(script->lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(script->lua, -1, module);
    lua_remove(script->lua, -2);
    if (name) {
        lua_getfield(script->lua, -1, name);
        lua_remove(script->lua, -2);
    }
}

bool script_call(struct script *script, int count, struct origin origin, struct error *error)
{
    lua_State *lua = script->lua;
    script_push(script, "schema", "begin");
    lua_call(lua, 0, 0);
    int handler = lua_gettop(lua) - count;
    script_push(script, "declare", "locate");
    lua_insert(lua, handler);
    script->limits.line = origin.line;
    const char *exceeded;
    bool good = limits_call(&script->limits, count, handler, &exceeded);
    lua_remove(lua, handler);
    if (good)
        return true;
    const char *message = lua_tostring(lua, -1);
    origin.line = script->limits.line;
    if (exceeded)
        origin_error(error, origin, "stopped at the limit of %s", exceeded);
    else if (strstr(message, ".lua:"))
        error_set(error, ERROR_INPUT, "%s", message);
    else
        origin_error(error, origin, "%s", message);
    lua_pop(lua, 1);
    return false;
}
