#include "recipes/script.h"

#include "recipes/host_functions.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MEMORY_LIMIT_MIB = 64, INSTRUCTIONS_A_ROUND = 1000, ROUNDS = 20 * 1000 };

static struct script *script_of(lua_State *lua)
{
    void *script;
    lua_getallocf(lua, &script);
    return script;
}

static void note_line(struct script *script)
{
    lua_Debug frame;
    for (int level = 0; level < 20 && lua_getstack(script->lua, level, &frame); level++) {
        if (lua_getinfo(script->lua, "Sl", &frame) && text_starts(frame.source, "=file#")) {
            script->line = frame.currentline;
            return;
        }
    }
}

static void *allocate(void *context, void *old, size_t old_size, size_t size)
{
    struct script *script = context;
    size_t had = old ? old_size : 0;
    if (size > had && size - had > script->memory_limit - script->memory) {
        // Running out of memory calls no message handler. Only a new block is a safe moment to
        // look at the stack, since a resized one may be the stack itself.
        if (!old)
            note_line(script);
        return NULL;
    }
    script->memory += size - had;
    if (size)
        return realloc(old, size);
    free(old);
    return NULL;
}

static void count_round(lua_State *lua, lua_Debug *where)
{
    (void)where;
    struct script *script = script_of(lua);
    note_line(script);
    if (--script->rounds_left != 0)
        return;
    lua_pushfstring(lua,
                    "stopped at the limit of %d million instructions; is there an endless loop?",
                    ROUNDS / 1000);
    lua_error(lua);
}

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
    *script = (struct script){.arena = arena, .memory_limit = SIZE_MAX};
    script->lua = lua_newstate(allocate, script);
    if (!script->lua)
        return error_set(error, ERROR_FAILED, "cannot start Lua: out of memory");
    luaL_openlibs(script->lua);
    luaL_requiref(script->lua, "host", host_functions_open, false);
    return load_modules(script, share, error);
}

void script_close(struct script *script)
{
    if (script->lua)
        lua_close(script->lua);
    script->lua = NULL;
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
    int handler = lua_gettop(lua) - count;
    script_push(script, "declare", "locate");
    lua_insert(lua, handler);
    script->rounds_left = ROUNDS;
    script->line = origin.line;
    script->memory_limit = script->memory + ((size_t)MEMORY_LIMIT_MIB << 20);
    lua_sethook(lua, count_round, LUA_MASKCOUNT, INSTRUCTIONS_A_ROUND);
    int status = lua_pcall(lua, count, 1, handler);
    lua_sethook(lua, NULL, 0, 0);
    script->memory_limit = SIZE_MAX;
    lua_remove(lua, handler);
    if (status == LUA_OK)
        return true;
    const char *message = lua_tostring(lua, -1);
    struct origin last_seen = {origin.file, script->line};
    if (status == LUA_ERRMEM)
        origin_error(error, last_seen,
                     "stopped at the limit of %d MiB of memory; is there an endless loop?",
                     MEMORY_LIMIT_MIB);
    else if (strstr(message, ".lua:"))
        error_set(error, ERROR_INPUT, "%s", message);
    else
        origin_error(error, last_seen, "%s", message);
    lua_pop(lua, 1);
    return false;
}
