#include "recipes/interpreter.h"

#include "recipes/host_functions.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

static bool load_modules(struct interpreter *interpreter, const char *share, struct error *error)
{
    lua_State *lua = interpreter->lua;
    lua_getglobal(lua, "package");
    lua_pushfstring(lua, "%s/lua/?.lua", share);
    lua_setfield(lua, -2, "path");
    static const char *const modules[] = {"declare", "removal", "builder"};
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

bool interpreter_open(struct interpreter *interpreter, struct arena *arena, const char *share,
                      struct error *error)
{
    *interpreter = (struct interpreter){.arena = arena};
    interpreter->lua = limits_open(&interpreter->limits, error);
    if (!interpreter->lua)
        return false;
    // For speed, collect garbage only when the heap has grown fourfold. Lua's default is twofold.
    lua_gc(interpreter->lua, LUA_GCINC, 400, 0, 0);
    luaL_openlibs(interpreter->lua);
    host_functions_open(interpreter->lua, &interpreter->scratch);
    return load_modules(interpreter, share, error);
}

void interpreter_close(struct interpreter *interpreter)
{
    limits_close(&interpreter->limits);
    arena_free(interpreter->scratch);
    *interpreter = (struct interpreter){0};
}

void interpreter_push(struct interpreter *interpreter, const char *module, const char *name)
{
    lua_getfield(interpreter->lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(interpreter->lua, -1, module);
    lua_remove(interpreter->lua, -2);
    if (name) {
        lua_getfield(interpreter->lua, -1, name);
        lua_remove(interpreter->lua, -2);
    }
}

bool interpreter_call(struct interpreter *interpreter, int count, struct origin origin,
                      struct error *error)
{
    lua_State *lua = interpreter->lua;
    interpreter_push(interpreter, "schema", "begin");
    lua_call(lua, 0, 0);
    int handler = lua_gettop(lua) - count;
    interpreter_push(interpreter, "declare", "locate");
    lua_insert(lua, handler);
    interpreter->limits.place = origin;
    const char *exceeded;
    bool good = limits_call(&interpreter->limits, count, handler, &exceeded);
    lua_remove(lua, handler);
    if (good)
        return true;
    const char *message = lua_tostring(lua, -1);
    origin = interpreter->limits.place;
    if (exceeded)
        origin_error(error, origin, "stopped at the limit of %s", exceeded);
    else if (strstr(message, ".lua:"))
        error_set(error, ERROR_INPUT, "%s", message);
    else
        origin_error(error, origin, "%s", message);
    lua_pop(lua, 1);
    return false;
}
