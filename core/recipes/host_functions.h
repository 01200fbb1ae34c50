// The module `host`: what lua/ asks of the core.
#pragma once

#include <lua.h>

int host_functions_open(lua_State *lua);
