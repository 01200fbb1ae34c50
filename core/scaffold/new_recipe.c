#include "scaffold/new_recipe.h"

#include "fetch/download.h"
#include "fetch/downloads.h"
#include "fetch/url.h"
#include "model/version.h"
#include "scaffold/plain_recipe.h"
#include "scaffold/spec_recipe.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// Stands in for the checksum of a source that could not be had.
#define NO_CHECKSUM "0000000000000000000000000000000000000000000000000000000000000000"

struct new_run {
    struct runtime *runtime;
    const struct new_options *options;
    struct project project;
    const char *work;
    struct new_recipe *recipe;
    const char *text; // the recipe's
    draft_copies copies;
};

// A file in the project is named from the recipe's folder, so that every checkout finds it.
static const char *location_text(struct arena *arena, const struct new_recipe *recipe)
{
    const char *project = path_absolute(arena, "."), *location = recipe->source.location,
               *file = path_below(location, project),
               *folder =
                   path_below(path_absolute(arena, path_parent(arena, recipe->path)), project);
    if (recipe->source.kind != SOURCE_PATH || !file || !folder)
        return url_without_user(arena, location);
    if (*folder && path_below(file, folder))
        return path_below(file, folder);
    for (size_t depth = text_split(arena, folder, "/").count; depth; depth--)
        file = path_join(arena, "..", file);
    return file;
}

static const char *release_text(struct arena *arena, const struct new_recipe *recipe)
{
    struct buffer out = {.arena = arena};
    buffer_add(&out, "release %s {\n  %s = %s,\n", lua_quoted(arena, recipe->archive.version),
               recipe->source.kind == SOURCE_URL ? "url" : "path",
               lua_quoted(arena, location_text(arena, recipe)));
    if (recipe->source.sha256)
        buffer_add(&out, "  sha256 = \"%s\",\n", recipe->source.sha256);
    if (recipe->archive.date)
        buffer_add(&out, "  date = \"%s\",\n", recipe->archive.date);
    return TEXT_CONCAT(arena, buffer_text(&out), "}\n");
}

static bool get_archive(struct runtime *runtime, const struct source *source, const char *file,
                        struct error *error)
{
    const char *url = source->location;
    if (source->kind == SOURCE_PATH && (!path_exists(url) || path_is_folder(url)))
        return error_set(error, ERROR_INPUT, "%s is no file, and no URL such as https://...", url);
    if (source->kind == SOURCE_PATH)
        return file_copy(url, file, error);
    if (runtime->fetcher.distro_only && !url_is_local(url))
        return error_set(error, ERROR_FAILED,
                         "%s is not tried, because of --source distro; add --source upstream",
                         url_shown(runtime->arena, url));
    progress_report(runtime->progress, PROGRESS_PHASE, "new", "fetch");
    bool good = download_try(&runtime->fetcher, "new", url, file, error) == ATTEMPT_DONE;
    progress_report(runtime->progress, PROGRESS_DONE, "new", "%s", good ? "fetched" : "failed");
    return good || error_set(error, error->kind, "cannot download %s: %s",
                             url_shown(runtime->arena, url), error->text);
}

// The archive is kept among the downloads, so the first build need not download it again.
static bool examine(const struct new_run *run, const struct source *source, struct error *error)
{
    struct arena *arena = run->runtime->arena;
    struct new_recipe *recipe = run->recipe;
    const char *file = path_join(arena, run->work, "archive");
    const char *unpacked = path_join(arena, run->work, "files");
    if (!get_archive(run->runtime, source, file, error) ||
        !archive_info_read(arena, source->location, file, unpacked, &recipe->archive, error))
        return false;
    recipe->source.sha256 = hash_file(arena, file, error);
    return recipe->source.sha256 &&
           file_copy(file, downloads_path(&run->runtime->fetcher, recipe->source.sha256), error);
}

static bool choose_name_and_version(const struct new_run *run, struct error *error)
{
    struct arena *arena = run->runtime->arena;
    struct archive_info *archive = &run->recipe->archive;
    if (run->options->name)
        archive->name = run->options->name;
    if (!archive->name)
        return error_set(
            error, ERROR_INPUT,
            "neither the URL nor the archive tells the package's name; add --name NAME");
    if (!archive->version) {
        archive->version = "0";
        progress_report(run->runtime->progress, PROGRESS_NOTE, archive->name,
                        "neither the URL nor the archive tells its version, so the recipe says 0");
    }
    run->recipe->path =
        path_join(arena, run->options->folder, TEXT_CONCAT(arena, archive->name, ".lua"));
    return true;
}

static struct source source_at(struct arena *arena, const char *place)
{
    if (url_has_scheme(place))
        return (struct source){.kind = SOURCE_URL, .location = place};
    return (struct source){.kind = SOURCE_PATH, .location = path_absolute(arena, place)};
}

// The spec gives the name. A spec in an archive is often older than the archive, so the archive's
// own version wins.
static bool name_after_spec(const struct new_run *run, struct draft *draft, struct error *error)
{
    struct arena *arena = draft->arena;
    struct archive_info *archive = &run->recipe->archive;
    const struct spec_package *package = draft->spec->packages.items;
    const char *version = spec_tag_value(package, "version");
    char *name = text_copy(arena, package->name);
    for (char *at = name; *at; at++)
        *at = *at == '.' ? '-' : (char)tolower((unsigned char)*at);
    archive->name = name;
    if (!run->options->name && !name_is_valid(name))
        return error_set(error, ERROR_INPUT, "a recipe cannot be named %s; add --name NAME", name);
    if (!archive->version && version_parse(arena, version))
        archive->version = version;
    const char *ours = archive->version ? version_parse(arena, archive->version) : NULL;
    if (!text_equal(ours, version) && !text_equal(archive->version, version))
        draft_note(draft, "`Version: %s`, which is not the release's.", version);
    bool named = choose_name_and_version(run, error);
    draft->name = archive->name;
    return named;
}

static void finish_draft(struct new_run *run, struct draft *draft, const struct spec_origin *origin,
                         bool has_main_source)
{
    struct new_recipe *recipe = run->recipe;
    draft->source_top = recipe->archive.top;
    run->text = spec_recipe_text(draft, origin, release_text(draft->arena, recipe),
                                 recipe->archive.build_system, has_main_source, &run->copies);
    recipe->spec = origin->shown;
    recipe->notes = draft->notes;
}

// Reads Source0 from beside the spec, or else downloads it. A draft is of use without it too.
static void examine_main_source(const struct new_run *run, struct draft *draft, const char *folder,
                                const char *given)
{
    struct arena *arena = draft->arena;
    struct new_recipe *recipe = run->recipe;
    const char *found = spec_source_find(arena, folder, given);
    const char *place = url_has_scheme(given) ? text_slice(arena, given, strcspn(given, "#"))
                        : found               ? found
                                              : path_join(arena, folder, path_name(given));
    recipe->source = source_at(arena, place);
    struct source copy = source_at(arena, found ? found : place);
    AUTO_ERROR struct error missing = {0};
    if (!examine(run, &copy, &missing)) {
        recipe->source.sha256 = recipe->source.kind == SOURCE_URL ? NO_CHECKSUM : NULL;
        draft_note(draft, "Source0 was not read, so give the release its place and checksum:\n%s",
                   missing.text);
    }
    recipe->archive.version = NULL;
}

static bool draft_from_spec(struct new_run *run, struct error *error)
{
    struct arena *arena = run->runtime->arena;
    const struct new_options *options = run->options;
    struct spec_origin origin = {.path = path_absolute(arena, options->given),
                                 .shown = options->given,
                                 .name = options->name,
                                 .with = options->with,
                                 .without = options->without};
    struct draft draft;
    if (url_has_scheme(options->given))
        return error_set(error, ERROR_INPUT, "download the spec file, with its sources beside it");
    if (!spec_recipe_start(&run->project, &origin, path_join(arena, run->work, "spec"), &draft,
                           error))
        return false;
    const char *source = spec_main_source(draft.spec);
    bool is_archive = source && text_has_match(source, "[.](tar([.][a-z0-9]+)?|t[bgx]z2?|zip)$");
    if (is_archive)
        examine_main_source(run, &draft, path_parent(arena, origin.path), source);
    if (!name_after_spec(run, &draft, error))
        return false;
    // A release needs a source, so a package of loose files gets the folder that holds them.
    if (!is_archive) {
        const char *files = draft_files_folder(&draft);
        run->recipe->source = source_at(arena, path_join(arena, options->folder, files));
        PUSH(arena, run->copies, {origin.path, path_join(arena, files, path_name(origin.path))});
    }
    finish_draft(run, &draft, &origin, is_archive);
    return true;
}

static bool draft_from_build_system(struct new_run *run, struct error *error)
{
    struct arena *arena = run->runtime->arena;
    const struct new_recipe *recipe = run->recipe;
    if (recipe->archive.build_system == BUILD_UNKNOWN)
        return error_set(error, ERROR_FAILED,
                         "%s has no configure, configure.ac, CMakeLists.txt, meson.build or "
                         "Makefile at its top; write its recipe with b:sh, and sha256 = \"%s\"",
                         url_without_user(arena, recipe->source.location), recipe->source.sha256);
    if (!choose_name_and_version(run, error))
        return false;
    run->text = plain_recipe_text(arena, &recipe->archive, release_text(arena, recipe));
    return true;
}

static bool draft_from_archive(struct new_run *run, struct error *error)
{
    struct arena *arena = run->runtime->arena;
    const struct new_options *options = run->options;
    const struct archive_info *archive = &run->recipe->archive;
    run->recipe->source = source_at(arena, options->given);
    if (!examine(run, &run->recipe->source, error))
        return false;
    const char *name = archive->name ? archive->name : options->name;
    const char *spec = options->no_spec ? NULL : spec_find(arena, archive->top, name);
    if (!spec)
        return draft_from_build_system(run, error);
    struct spec_origin origin = {
        .path = path_join(arena, archive->top, spec),
        .shown = spec,
        .name = name,
        .version = archive->version ? version_parse(arena, archive->version) : NULL,
        .with = options->with,
        .without = options->without};
    struct draft draft;
    const char *work = path_join(arena, run->work, "spec");
    if (!spec_recipe_start(&run->project, &origin, work, &draft, error)) {
        if (archive->build_system == BUILD_UNKNOWN)
            return false;
        progress_report(run->runtime->progress, PROGRESS_NOTE, "warning",
                        "the recipe has nothing from the archive's spec file: %s", error->text);
        error_clear(error);
        return draft_from_build_system(run, error);
    }
    if (!name_after_spec(run, &draft, error))
        return false;
    finish_draft(run, &draft, &origin, true);
    return true;
}

static const char *checksum_text(const struct new_recipe *recipe)
{
    return recipe->source.sha256 ? recipe->source.sha256 : "...";
}

// The file is created in place, because a rename would replace a recipe that is there.
static bool write_recipe(struct arena *arena, const struct new_recipe *recipe, const char *text,
                         struct error *error)
{
    const char *path = recipe->path;
    if (!folder_create(path_parent(arena, path), error))
        return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        return error_set(error, ERROR_INPUT,
                         "%s already exists, and is left as it is; choose another --name, or add "
                         "release \"%s\" to it with sha256 = \"%s\"",
                         path, recipe->archive.version, checksum_text(recipe));
    if (fd < 0)
        return error_errno(error, "cannot write %s", path);
    bool written = fd_write_all(fd, text, strlen(text));
    if (close(fd) == 0 && written)
        return true;
    error_errno(error, "cannot write %s", path);
    unlink(path);
    return false;
}

static bool hides_no_recipe(const struct new_run *run, struct error *error)
{
    struct arena *arena = run->runtime->arena;
    const struct new_recipe *recipe = run->recipe;
    const char *name = recipe->archive.name;
    if (path_exists(recipe->path) || !catalog_has_recipe(run->project.catalog, name))
        return true;
    return error_set(error, ERROR_INPUT,
                     "there is a recipe for %s, which a new one would hide; choose another --name, "
                     "or add the release in %s:\n"
                     "  amend \"%s\" (function() release \"%s\" { %s = %s, sha256 = \"%s\" } end)",
                     name, recipe->path, name, recipe->archive.version,
                     recipe->source.kind == SOURCE_URL ? "url" : "path",
                     lua_quoted(arena, location_text(arena, recipe)), checksum_text(recipe));
}

// Copies the spec's patches and further sources beside the recipe. A file that is there stays.
static bool copy_files(const struct new_run *run, struct error *error)
{
    struct arena *arena = run->runtime->arena;
    FOR_EACH (copy, run->copies) {
        const char *to = path_join(arena, run->options->folder, copy->to);
        if (!path_exists(to) && !file_copy(copy->from, to, error))
            return false;
        const char *wanted = hash_file(arena, copy->from, error);
        const char *present = wanted ? hash_file(arena, to, error) : NULL;
        if (!present)
            return false;
        if (!text_equal(wanted, present))
            return error_set(error, ERROR_INPUT,
                             "%s differs from the spec's file of that name; move it away", to);
    }
    return true;
}

// The recipe's folder need not exist yet.
static bool open_project(struct new_run *run, const struct project_options *given,
                         struct error *error)
{
    struct project_options options = *given;
    if (options.recipes.count && !path_exists(run->options->folder)) {
        options.recipes.items++;
        options.recipes.count--;
    }
    return project_open(run->runtime, &options, &run->project, error);
}

static bool write_all(struct new_run *run, struct error *error)
{
    const char *given = run->options->given;
    bool is_spec = text_ends(given, ".spec") || text_ends(given, ".spec.in");
    if (!(is_spec ? draft_from_spec(run, error) : draft_from_archive(run, error)) ||
        !hides_no_recipe(run, error) ||
        !write_recipe(run->runtime->arena, run->recipe, run->text, error))
        return false;
    if (copy_files(run, error))
        return true;
    unlink(run->recipe->path);
    return false;
}

bool new_recipe_write(struct runtime *runtime, const struct project_options *project,
                      const struct new_options *options, struct new_recipe *recipe,
                      struct error *error)
{
    *recipe = (struct new_recipe){0};
    struct new_run run = {.runtime = runtime, .options = options, .recipe = recipe};
    if (open_project(&run, project, error))
        run.work = store_partial_folder(runtime->arena, runtime->home, error);
    bool written = run.work && write_all(&run, error);
    if (run.work)
        tree_discard(run.work);
    project_close(&run.project);
    return written;
}
