#include "package/split.h"

#include "elf/elf_file.h"
#include "model/system_paths.h"
#include "package/system_files.h"
#include "util/json.h"
#include "util/path.h"
#include "util/tree.h"

#include <stdlib.h>
#include <string.h>

// The default prefixes are below this folder, which belongs to no one else.
#define STACKS_FOLDER "/opt/hpcbuild"

// A link such as lib/libx.so, whose name only the linker looks for.
static bool is_link_name(const struct package *package, const struct package_file *file)
{
    const char *name = path_name(file->path);
    if (file->type != FILE_LINK || !path_matches("lib/*.so", file->recipe_path) ||
        path_matches_any(package->source->rules.opened, name))
        return false;
    AUTO_ARENA struct arena *arena = arena_new();
    const struct elf_file *library = elf_file_read(arena, file->host_path);
    return library && library->soname && !text_equal(library->soname, name);
}

static bool is_for_developers(const char *path)
{
    static const char *const patterns[] = {"include",         "lib/*.a",       "lib/*.mod",
                                           "lib/cmake",       "lib/pkgconfig", "share/aclocal",
                                           "share/pkgconfig", "share/man/man3"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (path_matches(patterns[i], path))
            return true;
    return false;
}

static bool is_outside(const struct package *package, const char *path)
{
    return !path_below(path, package->source->rules.layout.prefix);
}

static const char *declared_suffix(const struct package *package, const struct package_file *file)
{
    FOR_EACH (rule, package->source->rules.subpackages)
        FOR_EACH (pattern, rule->files)
            if (package_file_matches(file, *pattern, true))
                return rule->name;
    return NULL;
}

static bool is_devel_retired(const struct package *package)
{
    FOR_EACH (rule, package->source->rules.subpackages)
        if (text_equal(rule->name, SUFFIX_DEVEL) && !rule->files.count)
            return true;
    return false;
}

struct subpackage *split_choose(struct package *package, const struct package_file *file)
{
    const char *suffix = declared_suffix(package, file);
    if (is_outside(package, file->path))
        return file->type != FILE_FOLDER || file->owned ? system_files_subpackage(package, suffix)
                                                        : package_main(package);
    if (!suffix && !is_devel_retired(package) &&
        (is_for_developers(file->recipe_path) || is_link_name(package, file)))
        suffix = SUFFIX_DEVEL;
    return package_get(package, suffix);
}

const char *split_recipe_path(const struct package *package, const char *path)
{
    const char *inside = path_below(path, package->source->rules.layout.prefix);
    if (inside)
        return node_recipe_path(package->arena, package->source->build->node, inside);
    const char *in_usr = path_below(path, SYSTEM_PREFIX);
    return in_usr ? in_usr : path + 1;
}

static bool is_omitted(const struct package *package, const struct package_file *file)
{
    FOR_EACH (rule, package->source->rules.file_rules)
        if (rule->omit && package_file_matches(file, rule->pattern, true))
            return true;
    return false;
}

static bool is_named_by_rule(const struct package *package, const struct package_file *file)
{
    FOR_EACH (rule, package->source->rules.file_rules)
        if (package_file_matches(file, rule->pattern, true))
            return true;
    return false;
}

// `make install` often creates empty folders in /etc and /var in passing. Those alone must not give
// a package system files, which conflict with other variants and reset the owners on a node.
static bool has_file_outside(const struct package *package, tree_entries entries)
{
    FOR_EACH (entry, entries)
        if (!S_ISDIR(entry->status.st_mode) &&
            is_outside(package, path_join(package->arena, "/", entry->path)))
            return true;
    return false;
}

// Outside its prefix, a package owns a folder that has its name, that is private, or that would be
// lost because it is empty. The recipe's `folder` says that the node's own folder is to be kept.
static bool owns_outside(const struct package *package, const struct package_file *folder)
{
    const struct build_rules *rules = &package->source->rules;
    FOR_EACH (declared, rules->system_files)
        if (declared->kind == SYSTEM_FILE_FOLDER &&
            text_equal(declared->names.items[0], folder->path))
            return false;
    return !path_is_system_folder(folder->path) &&
           (text_equal(path_name(folder->path), rules->recipe_name) || folder->mode != 0755 ||
            !folder_names(package->arena, folder->host_path).count);
}

static bool is_network_settings(const struct package *package, const char *path)
{
    FOR_EACH (file, package->source->settings)
        if (text_equal(file->path, path))
            return true;
    return false;
}

// The store's checksum covers a file's execute bit and the build's record, but no other mode bits.
static mode_t shipped_mode(const struct tree_entry *entry, const char *private_mode)
{
    if (entry->link)
        return 0777;
    if (private_mode)
        return (mode_t)strtoul(private_mode, NULL, 8);
    return S_ISDIR(entry->status.st_mode) || (entry->status.st_mode & S_IXUSR) ? 0755 : 0644;
}

static void add_entry(struct package *package, const char *top, const struct tree_entry *entry,
                      const json_t *record, bool may_own_outside)
{
    struct arena *arena = package->arena;
    const char *path = path_join(arena, "/", entry->path);
    bool outside = is_outside(package, path);
    // Any other entry outside the prefix is a stray empty folder.
    if (path_below(package->source->rules.layout.prefix, path) ||
        (outside && !path_is_in_system_place(path)))
        return;
    if (is_network_settings(package, path)) {
        PUSH(arena, package->left_out, path);
        return;
    }
    struct package_file file = {
        .path = path,
        .type = entry->link                      ? FILE_LINK
                : S_ISDIR(entry->status.st_mode) ? FILE_FOLDER
                                                 : FILE_REGULAR,
        .mode = shipped_mode(entry, json_text(json_object_get(record, "private_modes"), path)),
        .target = entry->link,
        .host_path = path_join(arena, top, entry->path),
        .recipe_path = split_recipe_path(package, path),
        .privileged_mode =
            text_copy(arena, json_text(json_object_get(record, "privileged_modes"), path)),
    };
    if (is_omitted(package, &file)) {
        struct package_file *omitted = NEW(arena, struct package_file);
        *omitted = file;
        PUSH(arena, package->omitted, omitted);
        PUSH(arena, package->left_out, path);
        return;
    }
    if (outside && file.type == FILE_FOLDER &&
        (may_own_outside || is_named_by_rule(package, &file)))
        file.owned = owns_outside(package, &file);
    // A daemon changes its files in /var, and an upgrade must not undo that.
    if (file.type != FILE_FOLDER &&
        (path_below(file.recipe_path, "etc") || (outside && path_below(path, "/var"))))
        file.flags = FILE_CONFIG;
    if (file.type != FILE_FOLDER && path_below(file.recipe_path, "share/licenses"))
        file.flags = FILE_LICENSE;
    const char *first_name = json_text(json_object_get(record, "hard_links"), path);
    if (first_name && map_get(&package->files_by_path, first_name)) {
        file.content = CONTENT_HARD_LINK;
        file.source = text_copy(arena, first_name);
    }
    package_add_file(package, split_choose(package, &file), file);
}

bool split_files(struct package *package, struct error *error)
{
    const struct build *build = package->source->build;
    const char *top = build->tree;
    const char *record_path = path_join(package->arena, build->entry, "build.json");
    json_auto_t *record = json_read_versioned(record_path, "build record", 2, error);
    tree_entries entries = {0};
    if (!record || !tree_list(package->arena, top, &entries, error))
        return false;
    bool may_own_outside = has_file_outside(package, entries);
    FOR_EACH (entry, entries)
        add_entry(package, top, entry, record, may_own_outside);
    return true;
}

// A folder of debug information is treated like the folder that it mirrors.
static const char *without_debug_folder(const char *folder)
{
    return text_starts(folder, DEBUG_FOLDER "/") ? folder + strlen(DEBUG_FOLDER) : folder;
}

// rpm resets the owner and mode of each folder that a package lists. So a package lists none that
// the system or the site may have made, such as /opt/apps or /etc/NAME. That goes for the prefix
// too, unless its path has the package's name. An `owned` folder is listed with all that is in it.
static bool is_our_folder(const struct package *package, const char *path)
{
    const struct build_rules *rules = &package->source->rules;
    const char *folder = without_debug_folder(path);
    if (path_below(folder, STACKS_FOLDER))
        return true;
    for (const char *above = path; above[1]; above = path_parent(package->arena, above)) {
        const struct package_file *built = map_get(&package->files_by_path, above);
        if (built && built->owned)
            return true;
    }
    const char *prefix = rules->layout.prefix;
    const char *below = package->source->build ? path_below(folder, prefix) : NULL;
    if (!below)
        return false;
    bool is_top_level = strrchr(prefix, '/') == prefix; // /usr and /opt share their bin too
    bool is_shared = text_equal(folder, prefix) || is_top_level;
    return !is_shared || strstr(folder, rules->recipe_name);
}

static void add_folders_above(struct package *package, struct subpackage *subpackage,
                              const char *path, struct map *listed)
{
    const char *parent = path_parent(package->arena, path);
    if (map_get(listed, parent) || !is_our_folder(package, parent))
        return;
    const struct package_file *built =
        map_get(&package->files_by_path, without_debug_folder(parent));
    struct package_file *folder = NEW(package->arena, struct package_file);
    *folder = (struct package_file){.path = parent,
                                    .type = FILE_FOLDER,
                                    .mode = built ? built->mode & 0755 : 0755,
                                    .owner = "root",
                                    .group = "root",
                                    .subpackage = subpackage};
    // Each subpackage that lists a folder must give it the same owner and mode.
    if (built && text_equal(built->path, parent)) {
        *folder = *built;
        folder->subpackage = subpackage;
    }
    map_put(package->arena, listed, parent, folder);
    PUSH(package->arena, subpackage->files, folder);
    add_folders_above(package, subpackage, parent, listed);
}

static int by_path(const void *left, const void *right)
{
    return strcmp((*(struct package_file *const *)left)->path,
                  (*(struct package_file *const *)right)->path);
}

static void list_files(struct package *package, struct subpackage *subpackage)
{
    struct map listed = {0};
    FOR_EACH (each, package->files) {
        struct package_file *file = *each;
        if (file->subpackage != subpackage || map_get(&listed, file->path))
            continue;
        if (file->type == FILE_FOLDER && !file->owned &&
            (is_outside(package, file->path) || !is_our_folder(package, file->path)))
            continue;
        map_put(package->arena, &listed, file->path, file);
        PUSH(package->arena, subpackage->files, file);
        add_folders_above(package, subpackage, file->path, &listed);
    }
    SORT(subpackage->files, by_path);
}

void split_finish(struct package *package)
{
    size_t kept = 0;
    FOR_EACH (subpackage, package->subpackages)
        if ((*subpackage)->made)
            package->subpackages.items[kept++] = *subpackage;
    package->subpackages.count = kept;
    FOR_EACH (subpackage, package->subpackages)
        list_files(package, *subpackage);
    FOR_EACH (file, package->files)
        if (!(*file)->subpackage->made)
            PUSH(package->arena, package->left_out, (*file)->path);
}
