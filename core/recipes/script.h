// The Lua interpreter, with lua/ loaded and with limits on what a user's file may spend.
#pragma once

#include "model/origin.h"

#include <lua.h>

struct script {
    struct arena *arena;
    lua_State *lua;
    size_t memory, memory_limit;
    int rounds_left; // of instructions, in the present call
    int line;        // the last one seen running in a user's file
};

bool script_open(struct script *script, struct arena *arena, const char *share,
                 struct error *error);
void script_close(struct script *script);

// Pushes what lua/MODULE.lua returns, or its field `name`.
void script_push(struct script *script, const char *module, const char *name);
// Calls the function below `count` arguments, and leaves one result. `origin` is blamed for a fault
// that has no place of its own.
bool script_call(struct script *script, int count, struct origin origin, struct error *error);
