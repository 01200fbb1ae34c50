#include "package/system_files.h"

#include "model/system_paths.h"
#include "package/scriptlets.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

struct relation system_files_claim(const struct package *package, const char *suffix)
{
    const struct build_rules *rules = &package->source->rules;
    const char *usual_name = suffix && !text_equal(suffix, SUFFIX_SYSTEM)
                                 ? text_format(package->arena, "%s-%s", rules->recipe_name, suffix)
                                 : rules->recipe_name;
    return (struct relation){.name = text_format(package->arena, "system-files(%s)", usual_name),
                             .or_else = rules->replaces_system ? NULL : usual_name};
}

struct subpackage *system_files_subpackage(struct package *package, const char *suffix)
{
    const struct build_rules *rules = &package->source->rules;
    struct subpackage *subpackage =
        package_get(package, suffix || rules->replaces_system ? suffix : SUFFIX_SYSTEM);
    struct relation claim = system_files_claim(package, suffix);
    subpackage->made = subpackage->exclusive = true;
    package_relate(package, subpackage, PROVIDES, (struct relation){.name = claim.name});
    package_relate(package, subpackage, CONFLICTS, (struct relation){.name = claim.name});
    if (claim.or_else)
        package_relate(package, subpackage, CONFLICTS, (struct relation){.name = claim.or_else});
    return subpackage;
}

// A relative link also works in an image that is not mounted at /.
static const char *link_target(struct arena *arena, const char *link, const char *target)
{
    // These are links into /usr, so ".." would lead elsewhere.
    if (text_starts(link, "/lib") || path_below(link, "/bin") || path_below(link, "/sbin"))
        return target;
    struct buffer up = {.arena = arena};
    const char *folder = path_parent(arena, link);
    for (; !text_equal(folder, "/") && !path_below(target, folder);
         folder = path_parent(arena, folder))
        buffer_add(&up, "../");
    const char *down = text_equal(folder, "/") ? target + 1 : path_below(target, folder);
    return text_format(arena, "%s%s", buffer_text(&up), down);
}

static void add_link(struct package *package, struct subpackage *subpackage, const char *path,
                     const char *target)
{
    package_add_file(package, subpackage,
                     (struct package_file){.path = path,
                                           .type = FILE_LINK,
                                           .mode = 0777,
                                           .target = link_target(package->arena, path, target),
                                           .content = CONTENT_GENERATED});
}

static bool add_exposed(struct package *package, const struct system_file *declared,
                        struct error *error)
{
    struct arena *arena = package->arena;
    const struct build_rules *rules = &package->source->rules;
    file_list matches = {0};
    FOR_EACH (file, package->files)
        if ((*file)->recipe_path && (*file)->type != FILE_FOLDER &&
            path_below((*file)->path, rules->layout.prefix) &&
            path_matches_any(declared->names, (*file)->recipe_path))
            PUSH(arena, matches, *file);
    FOR_EACH (file, matches) {
        const char *target = (*file)->path;
        const char *link = declared->place ? path_join(arena, declared->place, path_name(target))
                                           : path_join(arena, SYSTEM_PREFIX,
                                                       path_below(target, rules->layout.prefix));
        struct subpackage *subpackage =
            system_files_subpackage(package, (*file)->subpackage->suffix);
        if (!text_equal(link, target))
            add_link(package, subpackage, link, target);
    }
    return matches.count ||
           origin_error(error, declared->origin,
                        "%s installed no file like %s; correct the pattern, or add a `when`",
                        rules->recipe_name, strings_join(arena, declared->names, " or "));
}

// Where the store has a path, which is absolute or relative to the prefix.
static const char *built_path(const struct package *package, const char *path)
{
    const char *absolute = path_join(package->arena, package->source->rules.layout.prefix, path);
    return text_format(package->arena, "%s%s", package->source->build->tree, absolute);
}

// The copy is private if its original is.
static struct package_file *add_copy(struct package *package, const struct system_file *declared,
                                     const char *from, const char *to, struct error *error)
{
    struct arena *arena = package->arena;
    const struct build_rules *rules = &package->source->rules;
    const char *host_path = built_path(package, from);
    if (!path_exists(host_path)) {
        origin_error(error, declared->origin,
                     "%s installed no %s; make a step install it, or add a `when`",
                     rules->recipe_name, from);
        return NULL;
    }
    const char *source = path_join(arena, rules->layout.prefix, from);
    const struct package_file *original = map_get(&package->files_by_path, source);
    struct package_file copy = {.path = to,
                                .mode = original ? original->mode & 0644 : 0644,
                                .content = CONTENT_COPY,
                                .source = source,
                                .host_path = host_path};
    if (original && text_equal(source, to))
        copy.recipe_path = original->recipe_path;
    return package_add_file(package, system_files_subpackage(package, declared->subpackage), copy);
}

static const char *unit_name(struct arena *arena, const char *name)
{
    strings kinds = text_split(arena, "socket timer path target mount automount swap slice", " ");
    const char *dot = strrchr(name, '.');
    return dot && strings_have(kinds, dot + 1) ? name : text_format(arena, "%s.service", name);
}

// The build's file for a unit: in the prefix, or else in the node's own folder. NULL if none.
static const char *find_unit(const struct package *package, const char *unit)
{
    struct arena *arena = package->arena;
    const char *on_node = path_join(arena, UNIT_FOLDER, unit);
    const char *in_prefix = path_below(on_node, SYSTEM_PREFIX);
    if (path_exists(built_path(package, in_prefix)))
        return in_prefix;
    return path_exists(built_path(package, on_node)) ? on_node : NULL;
}

static bool add_unit(struct package *package, const struct system_file *declared, const char *unit,
                     const char *from, struct error *error)
{
    struct arena *arena = package->arena;
    const char *path = path_join(arena, UNIT_FOLDER, unit);
    struct package_file *file =
        add_copy(package, declared, from ? from : path_below(path, SYSTEM_PREFIX), path, error);
    if (!file)
        return false;
    file->text = text_format(arena, "\n%s\n", scriptlets_unit_mark(arena, file->subpackage));
    strings_add_once(arena, &file->subpackage->units, unit);
    return true;
}

static bool is_declared_unit(const struct package *package, const char *unit)
{
    FOR_EACH (declared, package->source->rules.system_files)
        if (declared->kind == SYSTEM_FILE_SERVICE &&
            text_equal(unit_name(package->arena, declared->names.items[0]), unit))
            return true;
    return false;
}

// A timer, socket or path unit starts the service of its name, and is of no use without it.
static bool add_service(struct package *package, const struct system_file *declared,
                        struct error *error)
{
    struct arena *arena = package->arena;
    const char *unit = unit_name(arena, declared->names.items[0]), *kind = strrchr(unit, '.');
    if (!add_unit(package, declared, unit,
                  declared->place ? declared->place : find_unit(package, unit), error))
        return false;
    const char *stem = text_slice(arena, unit, (size_t)(kind - unit));
    strings started = {0};
    if (text_equal(kind, ".timer") || text_equal(kind, ".socket") || text_equal(kind, ".path"))
        STRINGS_ADD(arena, &started, text_format(arena, "%s.service", stem),
                    text_format(arena, "%s@.service", stem));
    FOR_EACH (service, started) {
        const char *from = find_unit(package, *service);
        if (from && !is_declared_unit(package, *service))
            return add_unit(package, declared, *service, from, error);
    }
    return true;
}

static bool add_config(struct package *package, const struct system_file *declared,
                       struct error *error)
{
    const char *path = declared->names.items[0];
    struct package_file *file =
        declared->place
            ? add_copy(package, declared, declared->place, path, error)
            : package_add_text(package, system_files_subpackage(package, declared->subpackage),
                               path, "");
    if (!file)
        return false;
    file->flags = declared->place ? FILE_CONFIG : FILE_CONFIG | FILE_GHOST;
    // A `file` word may name /etc/x as etc/x, whether the build or `config_file` put it there.
    if (path_is_in_system_place(path) && !path_below(path, SYSTEM_PREFIX) && !file->recipe_path)
        file->recipe_path = path + 1;
    file->declared = declared->mode != NULL;
    if (declared->mode)
        file->mode = (mode_t)strtoul(declared->mode, NULL, 8);
    return true;
}

static void add_account(struct package *package, const struct system_file *declared, int uid)
{
    struct arena *arena = package->arena;
    struct subpackage *subpackage = system_files_subpackage(package, declared->subpackage);
    const char *number = uid ? text_format(arena, "%d", uid) : "-";
    const char *home = declared->place ? declared->place : "-";
    PUSH(arena, subpackage->accounts,
         text_format(arena, "u %s %s %s %s\n", declared->names.items[0], number,
                     package->source->rules.recipe_name, home));
}

static int by_path(const void *left, const void *right)
{
    return strcmp((*(const struct system_file *const *)left)->names.items[0],
                  (*(const struct system_file *const *)right)->names.items[0]);
}

static void add_folder(struct package *package, const struct system_file *declared)
{
    struct subpackage *subpackage = system_files_subpackage(package, declared->subpackage);
    PUSH(package->arena, subpackage->folders, declared);
    SORT(subpackage->folders, by_path); // a folder is created before those in it
}

static void add_relations(struct package *package, const struct system_file *declared,
                          enum relation_kind kind)
{
    FOR_EACH (text, declared->names) {
        struct relation relation = relation_from_text(package->arena, *text);
        if (kind == REQUIRES)
            relation.supplier = SUPPLIER_OUTSIDE;
        package_relate(package, package_get(package, declared->subpackage), kind, relation);
    }
}

static const char *folder_unit_name(struct arena *arena, const struct subpackage *subpackage)
{
    // A unit's name cannot hold a plus sign.
    return text_format(arena, "%s-folders.service",
                       text_replace(arena, subpackage->name, "+", "_"));
}

// Creates missing folders at each boot, as a diskless node needs. A line in tmpfiles.d would also
// reset the owner and mode of a folder that exists, and EL8's systemd cannot be told otherwise.
static void add_folder_unit(struct package *package, struct subpackage *subpackage)
{
    struct arena *arena = package->arena;
    const struct subpackage *system =
        package_find(package, package->source->rules.replaces_system ? NULL : SUFFIX_SYSTEM);
    struct buffer unit = {.arena = arena};
    buffer_add(&unit,
               "[Unit]\n"
               "Description=Create the missing folders of %s\n"
               "DefaultDependencies=no\n"
               "After=local-fs.target systemd-sysusers.service systemd-tmpfiles-setup.service\n"
               "Before=sysinit.target\n",
               subpackage->name);
    if (system && system != subpackage && system->folders.count)
        buffer_add(&unit, "After=%s\n", folder_unit_name(arena, system));
    buffer_add(&unit, "\n[Service]\nType=oneshot\n");
    FOR_EACH (folder, subpackage->folders)
        buffer_add(&unit, "ExecStart=-/bin/sh -c 'test -e %s || %s'\n", (*folder)->names.items[0],
                   folder_command(arena, *folder));
    const char *name = folder_unit_name(arena, subpackage);
    const char *path = path_join(arena, UNIT_FOLDER, name);
    package_add_text(package, subpackage, path, buffer_text(&unit));
    add_link(package, subpackage, path_join(arena, UNIT_FOLDER "/sysinit.target.wants", name),
             path);
}

static bool add_declared(struct package *package, const struct system_file *declared, int *uid,
                         struct error *error)
{
    switch (declared->kind) {
    case SYSTEM_FILE_ACCOUNT:
        add_account(package, declared, *uid);
        *uid = 0; // the variant's `uid` is for the first account
        return true;
    case SYSTEM_FILE_FOLDER:
        add_folder(package, declared);
        return true;
    case SYSTEM_FILE_CONFIG:
        return add_config(package, declared, error);
    case SYSTEM_FILE_SERVICE:
        return add_service(package, declared, error);
    case SYSTEM_FILE_LINKS:
        return add_exposed(package, declared, error);
    case SYSTEM_FILE_REQUIRES:
        add_relations(package, declared, REQUIRES);
        return true;
    case SYSTEM_FILE_RECOMMENDS:
        add_relations(package, declared, RECOMMENDS);
        return true;
    case SYSTEM_FILE_CONFLICTS:
        add_relations(package, declared, CONFLICTS);
        return true;
    case SYSTEM_FILE_PROVIDES:
        add_relations(package, declared, PROVIDES);
        return true;
    case SYSTEM_FILE_OBSOLETES:
        add_relations(package, declared, OBSOLETES);
        return true;
    default:
        return true;
    }
}

bool system_files_add(struct package *package, struct error *error)
{
    int uid = package->source->rules.uid;
    FOR_EACH (declared, package->source->rules.system_files)
        if (!add_declared(package, declared, &uid, error))
            return false;
    return true;
}

// A node's /run is empty at boot, so a folder there must be created again.
static void add_volatile_folder(struct package *package, const struct package_file *file)
{
    struct arena *arena = package->arena;
    if (!file->owned || (file->flags & FILE_GHOST) || !text_is_word(file->path, "/._+-") ||
        (!path_below(file->path, "/run") && !path_below(file->path, "/var/run")))
        return;
    struct system_file *folder = NEW(arena, struct system_file);
    *folder = (struct system_file){.kind = SYSTEM_FILE_FOLDER,
                                   .owner = file->owner,
                                   .group = file->group,
                                   .mode = text_format(arena, "%04o", file->mode),
                                   .subpackage = file->subpackage->suffix};
    PUSH(arena, folder->names, file->path);
    add_folder(package, folder);
}

void system_files_finish(struct package *package)
{
    FOR_EACH (file, package->files)
        add_volatile_folder(package, *file);
    FOR_EACH (each, package->subpackages) {
        struct subpackage *subpackage = *each;
        if (subpackage->accounts.count)
            package_add_text(package, subpackage, accounts_path(package->arena, subpackage),
                             strings_join(package->arena, subpackage->accounts, ""));
        if (subpackage->folders.count)
            add_folder_unit(package, subpackage);
    }
}
