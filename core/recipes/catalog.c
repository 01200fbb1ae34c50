#include "recipes/catalog.h"

#include "recipes/amendment_files.h"
#include "recipes/catalog_state.h"
#include "util/path.h"

struct catalog *catalog_open(struct arena *arena, const char *share, struct error *error)
{
    struct catalog *catalog = NEW(arena, struct catalog);
    catalog->arena = arena;
    catalog->share = share;
    PUSH(arena, catalog->folders, {path_join(arena, share, "recipes"), "recipes"});
    if (interpreter_open(&catalog->interpreter, arena, share, error))
        return catalog;
    catalog_close(catalog);
    return NULL;
}

void catalog_close(struct catalog *catalog)
{
    if (catalog)
        interpreter_close(&catalog->interpreter);
}

bool catalog_add_folder(struct catalog *catalog, const char *path, const char *shown,
                        struct error *error)
{
    if (!path_is_folder(path))
        return error_set(error, ERROR_INPUT, "there is no recipe folder %s", shown);
    FOR_EACH (folder, catalog->folders)
        if (path_is_same(folder->path, path))
            return true;
    struct folder *last = &catalog->folders.items[catalog->folders.count - 1], bundled = *last;
    // Files are told apart by their shown names, so a site's "recipes" is shown as "./recipes".
    *last = (struct folder){path_absolute(catalog->arena, path),
                            path_below(shown, bundled.shown) ? path_join(catalog->arena, ".", shown)
                                                             : shown};
    PUSH(catalog->arena, catalog->folders, bundled);
    return amendment_files_scan(catalog, catalog->folders.count - 2, error);
}

strings catalog_folders(const struct catalog *catalog)
{
    strings shown = {0};
    FOR_EACH (folder, catalog->folders)
        PUSH(catalog->arena, shown, folder->shown);
    return shown;
}

strings catalog_paths(const struct catalog *catalog)
{
    strings paths = {0};
    FOR_EACH (folder, catalog->folders)
        PUSH(catalog->arena, paths, folder->path);
    return paths;
}

static strings names_below(const struct catalog *catalog, const char *below)
{
    strings names = {0};
    struct map seen = {0};
    FOR_EACH (folder, catalog->folders)
        catalog_add_names(catalog->arena, path_join(catalog->arena, folder->path, below), &seen,
                          &names);
    strings_sort(&names);
    return names;
}

strings catalog_recipe_names(const struct catalog *catalog)
{
    strings names = names_below(catalog, ""), recipes = {0};
    FOR_EACH (name, names)
        if (!text_equal(*name, MATRIX_NAME))
            PUSH(catalog->arena, recipes, *name);
    return recipes;
}

strings catalog_variant_names(const struct catalog *catalog)
{
    return names_below(catalog, "variants");
}

strings catalog_amended_names(const struct catalog *catalog)
{
    strings names = {0};
    FOR_EACH (amendment, catalog->amendments)
        strings_add_once(catalog->arena, &names, amendment->package);
    return names;
}

requested_specs catalog_amendments(const struct catalog *catalog)
{
    requested_specs specs = {0};
    FOR_EACH (amendment, catalog->amendments)
        PUSH(catalog->arena, specs,
             {.spec = spec_any(amendment->package), .origin = amendment->origin});
    return specs;
}

bool catalog_has_variant(const struct catalog *catalog, const char *name)
{
    return catalog_folder_with(catalog, catalog->folders.items,
                               text_format(catalog->arena, "variants/%s.lua", name));
}
