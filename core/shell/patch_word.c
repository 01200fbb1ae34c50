#include "shell/patch_word.h"

#include "util/file.h"
#include "util/path.h"

static const char *bundled_folder(const struct project *project)
{
    strings folders = catalog_paths(project->catalog);
    return folders.items[folders.count - 1];
}

bool project_may_edit(const struct project *project, const char *path)
{
    const char *checkouts = path_join(project->arena, project->runtime->home, "checkouts");
    return !path_below(path, bundled_folder(project)) && !path_below(path, checkouts);
}

// The folder whose `file` is read first, if the user may edit that file. Otherwise the user's first
// folder, which may be a ./recipes that does not exist yet.
static const char *folder_for(const struct project *project, const char *file)
{
    struct arena *arena = project->arena;
    strings folders = catalog_paths(project->catalog);
    const char *first_own = NULL;
    FOR_EACH (folder, folders) {
        if (!project_may_edit(project, *folder))
            continue;
        if (path_exists(path_join(arena, *folder, file)))
            return *folder;
        if (!first_own)
            first_own = *folder;
    }
    return first_own ? first_own : path_absolute(arena, "recipes");
}

// `new_file` is the text that the file starts with if it has to be made.
static bool start_place(const struct project *project, const char *file, const char *new_file,
                        const char *patch_name, struct patch_place *place, struct error *error)
{
    struct arena *arena = project->arena;
    const char *folder = folder_for(project, file);
    place->lua_file = path_join(arena, folder, file);
    place->patch_file = text_format(arena, "%s/patches/%s", folder, patch_name);
    place->new_text = new_file;
    if (!path_exists(place->lua_file))
        return true;
    place->old_text = file_read(arena, place->lua_file, NULL, error);
    if (!place->old_text)
        return false;
    place->new_text =
        text_format(arena, "%s%s\n", place->old_text, text_ends(place->old_text, "\n") ? "" : "\n");
    return true;
}

// The patch was made against one release, so it is declared for that release alone.
static void add_word(struct arena *arena, const struct node *node, const char *path, bool amends,
                     struct patch_place *place)
{
    const char *word = text_format(arena, "patch \"%s\" { when = \"%s\" }", path, node->version);
    if (amends)
        word = text_format(arena, "amend \"%s\" (function()\n  %s\nend)", node->recipe->name, word);
    place->new_text = text_format(arena, "%s%s\n", place->new_text, word);
}

// recipe.file names the file that has the recipe's own words, as messages show it.
static bool is_whole_recipe(const struct project *project, const struct node *node,
                            const char *lua_file)
{
    strings shown = catalog_folders(project->catalog), paths = catalog_paths(project->catalog);
    const char *name = path_name(lua_file);
    for (size_t i = 0; i < paths.count; i++)
        if (text_equal(path_join(project->arena, shown.items[i], name), node->recipe->file))
            return text_equal(path_join(project->arena, paths.items[i], name), lua_file);
    return false;
}

bool patch_places_list(const struct project *project, const struct node *node,
                       const char *patch_name, patch_places *places, struct error *error)
{
    struct arena *arena = project->arena;
    struct patch_place in_recipe = {0}, in_variant = {0};
    const char *recipe_file = text_format(arena, "%s.lua", node->recipe->name);
    if (!start_place(project, recipe_file, "", patch_name, &in_recipe, error))
        return false;
    add_word(arena, node, path_join(arena, "patches", patch_name),
             !is_whole_recipe(project, node, in_recipe.lua_file), &in_recipe);
    PUSH(arena, *places, in_recipe);
    const char *variant = project->options.variant;
    if (!variant)
        return true;
    const char *variant_file = text_format(arena, "variants/%s.lua", variant);
    const char *extends = text_format(arena, "extends \"%s\"\n\n", variant);
    if (!start_place(project, variant_file, extends, patch_name, &in_variant, error))
        return false;
    add_word(arena, node, path_join(arena, "../patches", patch_name), true, &in_variant);
    PUSH(arena, *places, in_variant);
    return true;
}
