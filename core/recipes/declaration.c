#include "recipes/declaration.h"

#include <string.h>

#include "util/path.h"

#include <lauxlib.h>

static const char *pop_text(struct arena *arena, lua_State *lua)
{
    const char *text =
        lua_type(lua, -1) == LUA_TSTRING ? text_copy(arena, lua_tostring(lua, -1)) : NULL;
    lua_pop(lua, 1);
    return text;
}

static strings pop_texts(struct arena *arena, lua_State *lua)
{
    strings list = {0};
    lua_Integer count = lua_istable(lua, -1) ? (lua_Integer)lua_rawlen(lua, -1) : 0;
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        PUSH(arena, list, pop_text(arena, lua));
    }
    lua_pop(lua, 1);
    return list;
}

// Reads a text field. To save memory, returns `last` instead of a copy if the two are equal.
static const char *shared_text(struct arena *arena, lua_State *lua, int table, const char *name,
                               const char *last)
{
    lua_getfield(lua, table, name);
    if (!text_equal(last, lua_tostring(lua, -1)))
        return pop_text(arena, lua);
    lua_pop(lua, 1);
    return last;
}

bool declarations_read(struct interpreter *interpreter, declaration_reader *read, void *context,
                       struct error *error)
{
    lua_State *lua = interpreter->lua;
    struct arena *arena = interpreter->arena;
    int list = lua_gettop(lua), item = list + 1, file = list + 2;
    struct declaration declaration = {.arena = arena, .lua = lua, .error = error};
    bool good = true;
    for (int i = 1; good && lua_rawgeti(lua, list, i) == LUA_TTABLE; i++) {
        lua_getfield(lua, item, "file");
        declaration.word = shared_text(arena, lua, item, "word", declaration.word);
        declaration.origin.file = shared_text(arena, lua, file, "name", declaration.origin.file);
        declaration.folder = shared_text(arena, lua, file, "folder", declaration.folder);
        lua_getfield(lua, item, "line");
        declaration.origin.line = (int)lua_tointeger(lua, -1);
        lua_getfield(lua, item, "subject");
        lua_pushvalue(lua, -1);
        declaration.subject = pop_text(arena, lua);
        declaration.subjects = pop_texts(arena, lua);
        lua_getfield(lua, item, "fields");
        declaration.fields = lua_gettop(lua);
        good = read(&declaration, context);
        lua_settop(lua, list);
    }
    lua_settop(lua, list);
    return good;
}

static int push_field(const struct declaration *declaration, const char *name)
{
    if (lua_istable(declaration->lua, declaration->fields))
        return lua_getfield(declaration->lua, declaration->fields, name);
    lua_pushnil(declaration->lua);
    return LUA_TNIL;
}

const char *field_text(const struct declaration *declaration, const char *name)
{
    push_field(declaration, name);
    return pop_text(declaration->arena, declaration->lua);
}

const char *field_path(const struct declaration *declaration, const char *name)
{
    const char *path = field_text(declaration, name);
    return path ? path_absolute(declaration->arena,
                                path_join(declaration->arena, declaration->folder, path))
                : NULL;
}

strings field_texts(const struct declaration *declaration, const char *name)
{
    push_field(declaration, name);
    return pop_texts(declaration->arena, declaration->lua);
}

int field_number(const struct declaration *declaration, const char *name, int absent)
{
    int number = push_field(declaration, name) == LUA_TNUMBER
                     ? (int)lua_tointeger(declaration->lua, -1)
                     : absent;
    lua_pop(declaration->lua, 1);
    return number;
}

static bool field_is(const struct declaration *declaration, const char *name, bool value)
{
    bool same = push_field(declaration, name) == LUA_TBOOLEAN &&
                lua_toboolean(declaration->lua, -1) == value;
    lua_pop(declaration->lua, 1);
    return same;
}

bool field_true(const struct declaration *declaration, const char *name)
{
    return field_is(declaration, name, true);
}

bool field_false(const struct declaration *declaration, const char *name)
{
    return field_is(declaration, name, false);
}

static int pop_function(lua_State *lua)
{
    int reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    return reference == LUA_REFNIL ? 0 : reference;
}

int field_function(const struct declaration *declaration, const char *name)
{
    push_field(declaration, name);
    return pop_function(declaration->lua);
}

int declared_function(const struct declaration *declaration)
{
    lua_pushvalue(declaration->lua, declaration->fields);
    return pop_function(declaration->lua);
}

bool field_nested(const struct declaration *declaration, const char *name, int position,
                  struct declaration *out)
{
    lua_State *lua = declaration->lua;
    if (!lua_checkstack(lua, LUA_MINSTACK) || push_field(declaration, name) != LUA_TTABLE ||
        (position && lua_rawgeti(lua, -1, position) != LUA_TTABLE))
        return false;
    *out = *declaration;
    out->fields = lua_gettop(lua);
    return true;
}

bool declared_spec(const struct declaration *declaration, const char *text, struct spec *out)
{
    return spec_parse(declaration->arena, text, out, declaration->error) ||
           REFUSE(declaration, "%s", declaration->error->text);
}

bool declared_name(const struct declaration *declaration, const char *name)
{
    return name_is_valid(name) ||
           REFUSE(declaration, "%s takes a plain name of letters, digits, '_' and '-', not '%s'",
                  declaration->word, name);
}

bool declared_id(const struct declaration *declaration, const char **id)
{
    if (!strpbrk(*id, ":%"))
        return declared_name(declaration, *id);
    struct spec spec;
    if (!id_parse(declaration->arena, *id, &spec, declaration->error))
        return REFUSE(declaration, "%s", declaration->error->text);
    *id = spec_id(declaration->arena, &spec);
    return true;
}

bool declared_rpm_names(const struct declaration *declaration, strings texts)
{
    FOR_EACH (text, texts) {
        strings words = text_split(declaration->arena,
                                   text_replace(declaration->arena, *text, "{part}", ""), " ");
        bool compared = words.count == 3 &&
                        strspn(words.items[1], "<=>") == strlen(words.items[1]) &&
                        text_is_word(words.items[2], "._+~^:-");
        if ((words.count != 1 && !compared) || !text_is_word(words.items[0], "._+-/():"))
            return REFUSE(declaration,
                          "'%s' is no RPM dependency; write NAME, or NAME >= VERSION with spaces",
                          *text);
    }
    return true;
}

struct system_need declared_system(const struct declaration *declaration)
{
    return (struct system_need){
        .name = declaration->subject,
        .when = spec_any(NULL),
        .debian = field_texts(declaration, "debian"),
        .el = field_texts(declaration, "el"),
        .suse = field_texts(declaration, "suse"),
        .libraries = field_texts(declaration, "libraries"),
        .headers = field_texts(declaration, "headers"),
        .origin = declaration->origin,
    };
}
