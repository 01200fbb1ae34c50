#include "update/bump.h"

#include "fetch/archive_info.h"
#include "fetch/download.h"
#include "fetch/downloads.h"
#include "fetch/git_remote.h"
#include "fetch/url.h"
#include "model/version.h"
#include "model/version_pattern.h"
#include "pipeline/pipeline.h"
#include "scaffold/draft.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

// The release that is being added.
struct addition {
    struct arena *arena;
    struct fetcher *fetcher;
    const struct recipe *recipe;
    struct bump *bump;
    struct source source;
    const char *date; // or NULL
};

static const char *spell(const struct addition *addition, const char *pattern, struct error *error)
{
    const char *text = version_pattern_fill(addition->arena, pattern, addition->bump->spelled);
    if (!text)
        error_set(error, ERROR_INPUT,
                  "%s does not fit upstream's \"%s\"; give the whole version, or --file TARBALL",
                  addition->bump->spelled, url_shown(addition->arena, pattern));
    return text;
}

static bool locate(struct addition *addition, struct error *error)
{
    const struct upstream *upstream = &addition->recipe->upstream;
    const char *archive = addition->bump->archive;
    if (archive && url_has_scheme(archive))
        addition->source = (struct source){SOURCE_URL, .location = archive};
    else if (archive)
        addition->source =
            (struct source){SOURCE_PATH, .location = path_absolute(addition->arena, archive)};
    else if (upstream->url)
        addition->source =
            (struct source){SOURCE_URL, .location = spell(addition, upstream->url, error)};
    else if (upstream->git)
        addition->source = (struct source){SOURCE_GIT, .location = upstream->git};
    else
        return error_set(error, ERROR_INPUT,
                         "%s does not say where upstream's releases are; give --file TARBALL, or "
                         "add: upstream { url = \"https://.../%s-{version}.tar.gz\" }",
                         addition->recipe->file, addition->recipe->name);
    return addition->source.location;
}

static bool obtain_archive(const struct addition *addition, const char *file, struct error *error)
{
    struct fetcher *fetcher = addition->fetcher;
    const char *place = addition->source.location, *name = addition->recipe->name;
    if (addition->source.kind == SOURCE_PATH && (!path_exists(place) || path_is_folder(place)))
        return error_set(error, ERROR_INPUT, "--file %s: there is no such file", place);
    if (addition->source.kind == SOURCE_PATH)
        return file_copy(place, file, error);
    progress_report(fetcher->progress, PROGRESS_PHASE, name, "fetch");
    bool good = fetcher_may_ask_upstream(fetcher, place, error) &&
                download_try(fetcher, name, place, file, error) == ATTEMPT_DONE;
    progress_report(fetcher->progress, PROGRESS_DONE, name, good ? "fetched" : "failed");
    return good || error_set(error, ERROR_FAILED,
                             "cannot download %s: %s\nif you have the archive, give --file TARBALL",
                             url_shown(addition->arena, place), error->text);
}

// The wrong archive would publish old code under the new version, and so hide an open advisory.
static bool check_is_that_version(const struct addition *addition, const struct archive_info *info,
                                  struct error *error)
{
    struct arena *arena = addition->arena;
    const char *version = addition->bump->version, *shown = source_text(arena, &addition->source);
    FOR_EACH (release, addition->recipe->releases)
        FOR_EACH (source, release->sources)
            if (source_has_digest(source, addition->source.sha256) &&
                version_compare(release->version, version) != 0)
                return error_set(error, ERROR_INPUT, "%s is the archive of %s %s (%s), not of %s",
                                 shown, addition->recipe->name, release->version,
                                 origin_text(arena, release->origin), version);
    const char *named = info->version ? version_parse(arena, info->version) : NULL;
    // A forge's archive may have a further number, as slurm-24-11-5-1 has.
    if (!addition->bump->archive || !named || !strchr(named, '.') ||
        version_compare(named, version) == 0 ||
        (text_starts(named, version) && named[strlen(version)] == '.'))
        return true;
    return error_set(error, ERROR_INPUT,
                     "by its name, %s is version %s and not %s; if it is the right archive, give a "
                     "copy that has %s in its name",
                     shown, info->version, addition->bump->spelled, addition->bump->spelled);
}

static bool examine_archive(struct addition *addition, const char *work, struct error *error)
{
    struct arena *arena = addition->arena;
    const char *file = path_join(arena, work, "archive"), *files = path_join(arena, work, "files");
    struct archive_info info;
    if (!obtain_archive(addition, file, error) ||
        !archive_info_read(arena, addition->source.location, file, files, &info, error))
        return false;
    addition->date = info.date;
    addition->source.sha256 = hash_file(arena, file, error);
    return addition->source.sha256 && check_is_that_version(addition, &info, error) &&
           file_copy(file, downloads_path(addition->fetcher, addition->source.sha256), error);
}

static bool find_commit_of_tag(struct addition *addition, struct error *error)
{
    const char *url = addition->source.location,
               *tag = spell(addition, addition->recipe->upstream.tag, error);
    if (!tag)
        return false;
    const char *ref = text_format(addition->arena, "refs/tags/%s", tag);
    if (fetcher_may_ask_upstream(addition->fetcher, url, error))
        addition->source.commit =
            git_resolve_ref(addition->fetcher, addition->recipe->name, url, ref, error);
    return addition->source.commit ||
           error_set(error, ERROR_FAILED, "cannot get the tag %s of %s: %s", tag,
                     url_shown(addition->arena, url), error->text);
}

// An archive is kept among the downloads, so the first build need not download it again.
static bool find_digest(struct addition *addition, struct error *error)
{
    if (addition->source.kind == SOURCE_GIT)
        return find_commit_of_tag(addition, error);
    const char *work = store_partial_folder(addition->arena, addition->fetcher->home, error);
    if (!work)
        return false;
    bool good = examine_archive(addition, work, error);
    tree_discard(work);
    return good;
}

// The source of the nearest release that is of the same sort, a commit or an archive; or NULL. An
// older release is preferred.
static const struct source *nearest_source(const struct addition *addition)
{
    const struct source *nearest = NULL;
    FOR_EACH (release, addition->recipe->releases) {
        const struct source *source = release->sources.items;
        if (source->kind == SOURCE_APT || !source->commit != !addition->source.commit)
            continue;
        nearest = source;
        if (version_compare(release->version, addition->bump->version) < 0)
            break;
    }
    return nearest;
}

static void add_field(struct buffer *out, const char *name, const char *value)
{
    if (value)
        buffer_add(out, "  %s = %s,\n", name, lua_quoted(out->arena, value));
}

// Whether the release names a file, and not the address that it came from. The query of a --file
// URL is often a token, which must not be committed, and which expires.
static bool is_kept_as_file(const struct addition *addition)
{
    const char *archive = addition->bump->archive;
    return addition->source.kind == SOURCE_PATH || (archive && strchr(archive, '?'));
}

static const char *release_text(const struct addition *addition, const char *location)
{
    static const char *const fields[] = {
        [SOURCE_URL] = "url", [SOURCE_GIT] = "git", [SOURCE_PATH] = "path"};
    struct arena *arena = addition->arena;
    struct buffer out = {.arena = arena};
    buffer_add(&out, "release %s {\n", lua_quoted(arena, addition->bump->spelled));
    const char *field = fields[is_kept_as_file(addition) ? SOURCE_PATH : addition->source.kind];
    add_field(&out, field, location);
    add_field(&out, "sha256", addition->source.sha256);
    add_field(&out, "commit", addition->source.commit);
    add_field(&out, "date", addition->date);
    const struct source *nearest = nearest_source(addition);
    if (nearest) {
        add_field(&out, "inside", nearest->inside);
        add_field(&out, "prepare", nearest->prepare);
        strings system = {0};
        FOR_EACH (name, nearest->system)
            PUSH(arena, system, lua_quoted(arena, *name));
        if (system.count)
            buffer_add(&out, "  system = { %s },\n", strings_join(arena, system, ", "));
    }
    buffer_add(&out, "}\n");
    return buffer_text(&out);
}

// Names an archive from the release's folder, so that every checkout finds it. An archive from
// outside the project is copied into that folder. NULL on failure.
static const char *place_archive(const struct addition *addition, const char *folder,
                                 struct error *error)
{
    struct arena *arena = addition->arena;
    const char *project = path_absolute(arena, "."),
               *archive = path_below(addition->source.location, project),
               *below = path_below(path_absolute(arena, folder), project);
    if (archive && below) {
        for (size_t depth = text_split(arena, below, "/").count; depth; depth--)
            archive = path_join(arena, "..", archive);
        return archive;
    }
    const char *origin = addition->source.location;
    const char *name =
        addition->source.kind == SOURCE_URL ? url_file_name(arena, origin) : path_name(origin);
    if (path_exists(path_join(arena, folder, name)))
        name = text_format(arena, "%.12s-%s", addition->source.sha256, name);
    addition->bump->copy = path_join(arena, folder, name);
    const char *checked = downloads_path(addition->fetcher, addition->source.sha256);
    return file_copy(checked, addition->bump->copy, error) ? name : NULL;
}

// The first --recipes that is a folder, else ./recipes.
static const char *recipe_folder(const struct project *project)
{
    FOR_EACH (place, project->options.recipes)
        if (path_is_folder(*place))
            return *place;
    return "recipes";
}

static bool write_release(const struct addition *addition, const char *recipes, struct error *error)
{
    struct arena *arena = addition->arena;
    struct bump *bump = addition->bump;
    const char *folder = path_join(arena, recipes, path_join(arena, "releases", bump->package));
    bump->file = text_format(arena, "%s/%s.lua", folder, bump->spelled);
    if (path_exists(bump->file))
        return error_set(error, ERROR_INPUT,
                         "%s exists, but does not give this variant the release %s; mend or delete "
                         "that file",
                         bump->file, bump->spelled);
    const char *location = is_kept_as_file(addition)
                               ? place_archive(addition, folder, error)
                               : url_without_user(arena, addition->source.location);
    return location && file_write(bump->file, release_text(addition, location), error);
}

static bool keep_known_release(const struct addition *addition, const struct release *release,
                               struct error *error)
{
    if (!addition->bump->archive) {
        addition->bump->digest = source_digest(release->sources.items);
        return true;
    }
    FOR_EACH (source, release->sources)
        if (source_has_digest(source, addition->bump->digest))
            return true;
    return origin_error(error, release->origin,
                        "the recipe has %s already, with other bytes; to use this archive, replace "
                        "that release, with sha256 = \"%s\"",
                        release->version, addition->bump->digest);
}

// Whether a spec of the variant is about the node that would take the release.
static bool is_about(struct arena *arena, const struct spec *spec, const struct spec *named,
                     const char *version)
{
    if (!text_equal(spec->name, named->name) ||
        (!spec_is_bare(named) && !spec_is_bare(spec) && !spec_same_id(spec, named)))
        return false;
    struct identity identity = {.package = spec->name, .slot = spec->slot};
    return range_contains(identity_series(arena, &identity), version);
}

// A pin in the variant would not move a package that its base supplies.
static const struct project *owner_of(const struct project *project, const struct spec *named)
{
    FOR_EACH (root, project->variant.roots)
        if (text_equal(root->spec.name, named->name))
            return project;
    AUTO_ERROR struct error unresolved = {0};
    struct request_options request = {.gcc_from_lock = true};
    struct graph base;
    bool in_base = project->base && pipeline_resolve(project->base, &request, &base, &unresolved) &&
                   graph_find_spec(&base, named);
    return in_base ? project->base : project;
}

static void find_pin(const struct project *project, const struct spec *named, struct bump *bump)
{
    struct arena *arena = project->arena;
    const struct {
        const char *word;
        requested_specs specs;
    } lists[] = {{"constrain", project->variant.constraints}, {"stack", project->variant.roots}};
    const char *word = "constrain", *id = spec_id(arena, named);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        FOR_EACH (wanted, lists[i].specs) {
            if (!is_about(arena, &wanted->spec, named, bump->version))
                continue;
            bool rules_out = !range_contains(wanted->spec.range, bump->version);
            if (!rules_out && bump->old_pin.file)
                continue;
            word = lists[i].word;
            id = spec_id(arena, &wanted->spec);
            if (rules_out)
                bump->old_pin = wanted->origin;
        }
    }
    bump->variant = project->options.variant;
    bump->pin = text_format(arena, "%s \"%s %s\"", word, id, bump->spelled);
}

bool bump_release(const struct project *project, struct bump *bump, struct error *error)
{
    struct arena *arena = project->arena;
    struct spec named;
    if (!id_parse(arena, bump->name, &named, error))
        return false;
    bump->package = named.name;
    bump->version = version_parse(arena, bump->spelled);
    if (!bump->version)
        return error_set(error, ERROR_INPUT,
                         "'%s' is not a version; write it as in 4.1.8, and not as upstream's tag",
                         bump->spelled);
    struct addition addition = {arena, &project->runtime->fetcher, .bump = bump};
    addition.recipe = catalog_recipe(project->catalog, named.name, (struct origin){0}, error);
    if (!addition.recipe)
        return false;
    if (!addition.recipe->releases.count)
        return error_set(error, ERROR_INPUT,
                         "%s is only ever an external; install the new version on this host",
                         named.name);
    find_pin(owner_of(project, &named), &named, bump);
    const struct release *known = recipe_release(addition.recipe, bump->version);
    if ((!known || bump->archive) && !(locate(&addition, error) && find_digest(&addition, error)))
        return false;
    bump->digest = source_digest(&addition.source);
    return known ? keep_known_release(&addition, known, error)
                 : write_release(&addition, recipe_folder(project), error);
}
