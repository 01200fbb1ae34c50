// Loads a recipe from its file, and applies the amendments of other files and of the variant.
#include "recipes/amendment_files.h"
#include "recipes/catalog.h"
#include "recipes/catalog_state.h"
#include "recipes/read.h"
#include "util/path.h"
#include "util/tree.h"

static const struct folder *folder_of_recipe(const struct catalog *catalog, const char *name)
{
    if (!name_is_valid(name) || text_equal(name, MATRIX_NAME))
        return NULL;
    return catalog_folder_with(catalog, catalog->folders.items,
                               text_format(catalog->arena, "%s.lua", name));
}

bool catalog_has_recipe(const struct catalog *catalog, const char *name)
{
    return map_get(&catalog->recipes, name) || folder_of_recipe(catalog, name);
}

// Runs an amendment, and adds its declarations to the list of layers on top of Lua's stack.
static bool add_layer(struct catalog *catalog, const struct amendment *amendment,
                      struct error *error)
{
    struct interpreter *interpreter = &catalog->interpreter;
    lua_State *lua = interpreter->lua;
    interpreter_push(interpreter, "removal", NULL);
    lua_pushvalue(lua, -2);
    interpreter_push(interpreter, "declare", "run");
    lua_pushstring(lua, "recipe");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, amendment->function);
    if (!interpreter_call(interpreter, 2, amendment->origin, error))
        return false;
    // The amendment's declarations are now the second argument of lua/removal.lua.
    if (!interpreter_call(interpreter, 2, amendment->origin, error))
        return false;
    struct declaration fault = {.arena = catalog->arena, .lua = lua, .fields = lua_gettop(lua)};
    const char *text = field_text(&fault, "text");
    struct origin origin = {field_text(&fault, "file"), field_number(&fault, "line", 0)};
    lua_pop(lua, 1);
    return !text || origin_error(error, origin, "%s", text);
}

static bool add_layers(struct catalog *catalog, amendment_list amendments, const char *package,
                       struct error *error)
{
    FOR_EACH (amendment, amendments)
        if (text_equal(amendment->package, package) && !add_layer(catalog, amendment, error))
            return false;
    return true;
}

static bool refuse_stray_amend(struct declaration *declaration)
{
    return REFUSE(declaration,
                  "amend goes in a variant, or alone in a file that is named after the recipe");
}

struct amendments_of_file {
    const char *package;
    amendment_list list;
};

static bool read_amendment(struct declaration *declaration, void *context)
{
    struct amendments_of_file *amendments = context;
    if (!text_equal(declaration->word, "amend") ||
        !text_equal(declaration->subject, amendments->package))
        return refuse_stray_amend(declaration);
    return amendment_list_add(declaration, &amendments->list);
}

static bool read_layer_word(struct declaration *declaration, void *context)
{
    struct recipe *recipe = context;
    if (!recipe->layer && text_equal(declaration->word, "amend"))
        return refuse_stray_amend(declaration);
    return read_recipe_word(declaration, recipe);
}

// Looks at the list of declarations on top of Lua's stack.
static bool starts_with_amend(lua_State *lua)
{
    int top = lua_gettop(lua);
    bool amends = lua_rawgeti(lua, top, 1) == LUA_TTABLE &&
                  lua_getfield(lua, -1, "word") == LUA_TSTRING &&
                  text_equal(lua_tostring(lua, -1), "amend");
    lua_settop(lua, top);
    return amends;
}

// Adds the file's declarations to the list of layers on top of Lua's stack. If the file only
// amends, the recipe itself comes from the next folder that has such a file.
static bool add_file_layers(struct catalog *catalog, const struct folder *folder, const char *file,
                            struct recipe *recipe, struct error *error)
{
    lua_State *lua = catalog->interpreter.lua;
    recipe->file = path_join(catalog->arena, folder->shown, file);
    if (!catalog_run_file(catalog, "recipe", folder, file, error))
        return false;
    if (!starts_with_amend(lua)) {
        lua_rawseti(lua, -2, 1);
        return true;
    }
    struct amendments_of_file amendments = {.package = recipe->name};
    if (!catalog_read_and_pop(catalog, read_amendment, &amendments, error))
        return false;
    const struct folder *next = catalog_folder_with(catalog, folder + 1, file);
    if (!next)
        return origin_error(error, amendments.list.items[0].origin,
                            "no later folder has a recipe %s to amend", recipe->name);
    return add_file_layers(catalog, next, file, recipe, error) &&
           add_layers(catalog, amendments.list, recipe->name, error);
}

// Adds a layer for each releases/NAME/*.lua, which `bump` writes. The first folder's files come
// last, so its releases win.
static bool add_release_layers(struct catalog *catalog, const char *package, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    lua_State *lua = catalog->interpreter.lua;
    const char *below = path_join(arena, "releases", package);
    for (size_t i = catalog->folders.count; i-- > 0;) {
        const struct folder *folder = &catalog->folders.items[i];
        strings names = folder_names(arena, path_join(arena, folder->path, below));
        FOR_EACH (name, names) {
            if (**name == '.' || !text_ends(*name, ".lua"))
                continue;
            if (!catalog_run_file(catalog, "recipe", folder, path_join(arena, below, *name), error))
                return false;
            lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
        }
    }
    return true;
}

// Every layer runs before the first is read, since an amendment may remove earlier declarations.
static bool load_recipe(struct catalog *catalog, const struct folder *folder, const char *file,
                        struct recipe *recipe, struct error *error)
{
    lua_State *lua = catalog->interpreter.lua;
    lua_newtable(lua);
    int layers = lua_gettop(lua);
    bool good = add_file_layers(catalog, folder, file, recipe, error) &&
                add_release_layers(catalog, recipe->name, error) &&
                add_layers(catalog, catalog->amendments, recipe->name, error);
    for (int layer = 0; good && lua_rawgeti(lua, layers, layer + 1) == LUA_TTABLE; layer++) {
        recipe->layer = layer;
        good = catalog_read_and_pop(catalog, read_layer_word, recipe, error);
    }
    lua_settop(lua, layers - 1);
    return good;
}

bool catalog_refuse_unknown(struct catalog *catalog, const char *name, struct origin origin,
                            struct error *error)
{
    const char *hint = text_did_you_mean(catalog->arena, name, catalog_recipe_names(catalog));
    if (strings_have(catalog_variant_names(catalog), name))
        hint = text_format(catalog->arena, "; for the variant, write --variant %s", name);
    if (text_equal(name, MATRIX_NAME))
        hint = "; `hpcbuild matrix list` checks the matrix";
    return origin_error(error, origin, "there is no recipe for '%s'%s", name,
                        *hint ? hint : "; `hpcbuild list` shows them all");
}

const struct recipe *catalog_recipe(struct catalog *catalog, const char *name,
                                    struct origin wanted_at, struct error *error)
{
    struct recipe *recipe = map_get(&catalog->recipes, name);
    if (recipe)
        return recipe;
    if (!amendment_files_check(catalog, name, error))
        return NULL;
    const char *file = text_format(catalog->arena, "%s.lua", name);
    const struct folder *folder = folder_of_recipe(catalog, name);
    if (!folder) {
        catalog_refuse_unknown(catalog, name, wanted_at, error);
        return NULL;
    }
    recipe = NEW(catalog->arena, struct recipe);
    recipe->name = text_copy(catalog->arena, name);
    if (!load_recipe(catalog, folder, file, recipe, error) || !recipe_finish(recipe, error))
        return NULL;
    map_put(catalog->arena, &catalog->recipes, recipe->name, recipe);
    return recipe;
}
