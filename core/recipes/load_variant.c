// Loads a variant from its file, after the variants that it extends.
#include "model/identity.h"
#include "recipes/catalog.h"
#include "recipes/catalog_state.h"
#include "recipes/read.h"

#include <string.h>

struct variant_file {
    struct catalog *catalog;
    struct request *request;
    const char *name;
    const struct folder *folder;
    int depth;
    bool extended;
};

static bool load_variant(struct variant_file file, struct origin wanted_at, struct error *error);

static bool read_extends(struct declaration *declaration, void *context)
{
    struct variant_file *file = context, parent = *file;
    if (!text_equal(declaration->word, "extends"))
        return true;
    if (file->extended)
        return REFUSE(declaration, "a variant can extend only one other");
    if (++parent.depth > DEEPEST_EXTENDS)
        return REFUSE(declaration, "variants extend each other in a circle, or more than %d deep",
                      DEEPEST_EXTENDS);
    file->extended = true;
    // A variant that extends its own name extends the variant of that name in a later folder.
    parent.folder = text_equal(declaration->subject, file->name) ? file->folder + 1
                                                                 : file->catalog->folders.items;
    parent.name = declaration->subject;
    return load_variant(parent, declaration->origin, declaration->error);
}

static bool read_variant_file_word(struct declaration *declaration, void *context)
{
    struct variant_file *file = context;
    bool amends = text_equal(declaration->word, "amend");
    bool ships = text_equal(declaration->word, "package");
    const char *name =
        ships ? id_package(declaration->arena, declaration->subject) : declaration->subject;
    if (amends && strpbrk(name, ":%"))
        return REFUSE(declaration,
                      "amend changes a recipe, which all slots share; write amend \"%s\", "
                      "and narrow its words with `when`",
                      id_package(declaration->arena, name));
    if ((amends || ships) && !catalog_has_recipe(file->catalog, name))
        return catalog_refuse_unknown(file->catalog, name, declaration->origin, declaration->error);
    return amends ? amendment_list_add(declaration, &file->catalog->amendments)
                  : read_variant_word(declaration, file->request);
}

// A variant named "matrix" would share the matrix's output folder. The RPMs of a variant "x-devel"
// would have the same names as the -devel RPMs of a variant "x".
static bool is_variant_name(const char *name)
{
    return name_is_valid(name) && !text_equal(name, MATRIX_NAME) && !text_ends(name, "-devel") &&
           !text_ends(name, "-debuginfo");
}

static bool load_variant(struct variant_file file, struct origin wanted_at, struct error *error)
{
    struct catalog *catalog = file.catalog;
    const char *path = text_format(catalog->arena, "variants/%s.lua", file.name);
    if (!is_variant_name(file.name) && catalog_has_variant(catalog, file.name))
        return origin_error(error, wanted_at,
                            "rename %s: a variant's name has letters, digits, '_' and '-', with a "
                            "letter first; it is not " MATRIX_NAME ", and ends in neither -devel "
                            "nor -debuginfo",
                            path);
    file.folder = name_is_valid(file.name) ? catalog_folder_with(catalog, file.folder, path) : NULL;
    if (!file.folder) {
        strings names = catalog_variant_names(catalog);
        if (strings_have(names, file.name))
            return origin_error(error, wanted_at, "no later folder has a variant %s to extend",
                                file.name);
        const char *hint = text_did_you_mean(catalog->arena, file.name, names);
        return origin_error(error, wanted_at, "there is no variant '%s'%s%s", file.name,
                            *hint ? hint : "; there are ",
                            *hint ? "" : strings_join(catalog->arena, names, ", "));
    }
    if (!catalog_run_file(catalog, "variant", file.folder, path, error))
        return false;
    bool good = declarations_read(&catalog->interpreter, read_extends, &file, error) &&
                declarations_read(&catalog->interpreter, read_variant_file_word, &file, error);
    lua_pop(catalog->interpreter.lua, 1);
    return good;
}

bool catalog_variant(struct catalog *catalog, const char *name, struct request *request,
                     struct error *error)
{
    bool was_amended = catalog->amendments.count > 0;
    catalog->amendments = (amendment_list){0};
    request->variant = name;
    bool good = load_variant(
        (struct variant_file){
            .catalog = catalog, .request = request, .name = name, .folder = catalog->folders.items},
        (struct origin){0}, error);
    FOR_EACH (library, request->network.avoid_libraries)
        library->has_recipe = catalog_has_recipe(catalog, library->name);
    if (was_amended || catalog->amendments.count)
        catalog->recipes = (struct map){0};
    return good;
}
