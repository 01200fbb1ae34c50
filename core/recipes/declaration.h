// Reads the declarations that lua/declare.lua returns. The schema has checked their types.
#pragma once

#include "model/recipe.h"
#include "recipes/interpreter.h"

struct declaration {
    struct arena *arena;
    lua_State *lua;
    const char *word;
    const char *subject; // the text after the word; NULL if the word takes a list or none
    strings subjects;    // the list after the word, if the word takes a list
    int fields;          // the index of the { } table on Lua's stack; that value may be nil
    struct origin origin;
    const char *folder; // the folder of the file that holds the declaration
    struct error *error;
};

typedef bool declaration_reader(struct declaration *declaration, void *context);

// Calls `read` for each declaration in the list on top of Lua's stack. The list stays on the stack.
bool declarations_read(struct interpreter *interpreter, declaration_reader *read, void *context,
                       struct error *error);

// Sets an ERROR_INPUT at the declaration's file and line, and gives false.
#define REFUSE(declaration, ...)                                                                   \
    origin_error((declaration)->error, (declaration)->origin, __VA_ARGS__)

const char *field_text(const struct declaration *declaration, const char *name);
const char *field_path(const struct declaration *declaration, const char *name); // absolute
strings field_texts(const struct declaration *declaration, const char *name);
int field_number(const struct declaration *declaration, const char *name, int absent);
bool field_true(const struct declaration *declaration, const char *name);
bool field_false(const struct declaration *declaration, const char *name);
// Returns a reference in Lua's registry, or 0 if the field is absent.
int field_function(const struct declaration *declaration, const char *name);
// Makes `out` read its fields from the nested table `name`. A `position` of 1 or more picks that
// item of a list of tables. Returns false if there is no such table.
bool field_nested(const struct declaration *declaration, const char *name, int position,
                  struct declaration *out);

bool declared_spec(const struct declaration *declaration, const char *text, struct spec *out);
// Checks a name or an id, and spells it as spec_id does.
bool declared_id(const struct declaration *declaration, const char **id);
bool declared_name(const struct declaration *declaration, const char *name);
// Checks that each text is an RPM dependency: "NAME", or "NAME >= VERSION".
bool declared_rpm_names(const struct declaration *declaration, strings texts);
// For `amend` and `build`, which take a function in place of fields. Returns a registry reference.
int declared_function(const struct declaration *declaration);
struct system_need declared_system(const struct declaration *declaration);
