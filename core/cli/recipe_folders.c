#include "cli/recipe_folders.h"

#include "util/path.h"

bool recipe_folders_add(struct session *session, struct error *error)
{
    FOR_EACH (folder, session->options.recipes)
        if (!catalog_add_folder(session->catalog, *folder, *folder, error))
            return false;
    return !path_is_folder("recipes") ||
           catalog_add_folder(session->catalog, "recipes", "./recipes", error);
}
