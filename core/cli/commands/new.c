#include "cli/command.h"
#include "scaffold/new_recipe.h"
#include "scaffold/plain_recipe.h"
#include "util/json.h"
#include "util/path.h"

#include <stdio.h>
#include <string.h>

static void print_result(struct invocation *call, const struct new_recipe *recipe)
{
    const struct archive_info *archive = &recipe->archive;
    const char *build = build_system_name(archive->build_system);
    if (call->options.json) {
        json_t *report = json_pack("{ss ss}", "name", archive->name, "version", archive->version);
        json_set_text(report, "sha256", recipe->source.sha256);
        json_set_text(report, "build", build);
        json_set_text(report, "spec", recipe->spec);
        if (recipe->spec)
            json_object_set_new(report, "not_carried_over", json_strings(recipe->notes));
        json_set_text(report, "recipe", recipe->path);
        invocation_print_json(call, report);
        return;
    }
    printf("wrote %s: %s %s, ", recipe->path, archive->name, archive->version);
    if (recipe->spec)
        printf("from %s\nnext: read its list of what is not carried over (%zu), then run: "
               "hpcbuild rpm %s",
               recipe->spec, recipe->notes.count, archive->name);
    else
        printf("built with %s\nnext: fill in its summary, license and needs, then run: "
               "hpcbuild build %s",
               build, archive->name);
    if (call->options.project.recipes.count)
        printf(" --recipes %s",
               text_shell_word(call->arena, call->options.project.recipes.items[0]));
    putchar('\n');
}

static bool check_usage(const struct options *options, const char *folder, struct error *error)
{
    if (options->words.count != 1)
        return error_set(error, ERROR_INPUT,
                         "new takes one archive or spec file: hpcbuild new URL");
    if (options->name && !name_is_valid(options->name))
        return error_set(error, ERROR_INPUT,
                         "--name %s: a name has letters, digits, '_' and '-', with a letter first",
                         options->name);
    return path_is_folder(folder) || !strpbrk(folder, ":#") ||
           error_set(error, ERROR_INPUT, "new writes into the first --recipes; make that a folder");
}

static bool run(struct invocation *call, struct error *error)
{
    const struct options *options = &call->options;
    strings folders = options->project.recipes;
    const char *folder = folders.count ? folders.items[0] : "recipes";
    struct new_recipe recipe;
    if (!check_usage(options, folder, error))
        return false;
    struct new_options wanted = {
        .given = options->words.items[0],
        .name = options->name,
        .folder = folder,
        .with = options->request.with,
        .without = options->request.without,
        .no_spec = options->no_spec,
    };
    if (!new_recipe_write(&call->runtime, &options->project, &wanted, &recipe, error))
        return false;
    print_result(call, &recipe);
    return true;
}

const struct command command_new = {
    .name = "new",
    .arguments = "URL|SPEC",
    .summary = "write a recipe for a tarball, or from an RPM spec file",
    .details =
        "URL is a tarball that builds with autotools, CMake, Meson or make, or that holds a\n"
        "spec file. URL may be a local file. SPEC is NAME.spec, or its template NAME.spec.in.\n"
        "The recipe goes into ./recipes, or the first --recipes folder, and never replaces\n"
        "one that is there.",
    .option_groups = OPTIONS_CATALOG | OPTIONS_NEW | OPTIONS_JSON,
    .works = true,
    .run = run,
};
