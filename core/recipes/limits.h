// What one call into a user's file may spend: instructions, memory and processor time.
#pragma once

#include "util/error.h"

#include <lua.h>
#include <signal.h>
#include <time.h>

struct limits {
    lua_State *lua;
    size_t memory, memory_limit;
    int rounds_left; // of instructions
    int line;        // the last one seen running in a user's file
    timer_t timer;
    volatile sig_atomic_t overdue;   // the processor time is spent
    volatile sig_atomic_t allocated; // since the timer's last tick
};

// An interpreter that lives within `limits`, which must not move. NULL on failure.
lua_State *limits_open(struct limits *limits, struct error *error);
void limits_close(struct limits *limits);

// As lua_pcall with one result. `*exceeded` names the limit that stopped it, or is NULL.
bool limits_call(struct limits *limits, int count, int handler, const char **exceeded);

// The innermost user's file on the stack, by its number in lua/declare.lua; 0 if there is none.
int user_file_running(lua_State *lua, int *line);
