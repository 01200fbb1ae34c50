#include "package/file_rules.h"

#include "model/system_paths.h"
#include "package/split.h"
#include "util/file.h"
#include "util/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool covers(const struct file_rule *rule, const struct package_file *file)
{
    return (!rule->folder || file->type == FILE_FOLDER) &&
           package_file_matches(file, rule->pattern, !rule->folder);
}

static bool covers_any(const struct file_rule *rule, file_list files)
{
    FOR_EACH (file, files)
        if (covers(rule, *file))
            return true;
    return false;
}

static bool has_file_below(const struct package *package, const char *folder)
{
    FOR_EACH (file, package->files)
        if (path_below((*file)->path, folder))
            return true;
    return false;
}

// Where a file goes that the build did not install. "etc/x" means /etc/x if the package has no etc
// in its prefix, and either has something else in /etc or has the prefix /usr. The same holds for
// var and run.
static const char *absolute_path(const struct package *package, const char *path)
{
    struct arena *arena = package->arena;
    const struct build_rules *rules = &package->source->rules;
    if (*path == '/')
        return path;
    const char *top = text_slice(arena, path, strcspn(path, "/"));
    const char *outside = path_join(arena, "/", top);
    if (path_is_in_system_place(outside) &&
        !map_get(&package->files_by_path, path_join(arena, rules->layout.prefix, top)) &&
        (rules->layout.implicit || has_file_below(package, outside)))
        return path_join(arena, "/", path);
    const char *real_top = text_equal(top, "lib") ? rules->libdir : top;
    return text_format(arena, "%s/%s%s", rules->layout.prefix, real_top, path + strlen(top));
}

static bool refuse_unmatched(const struct package *package, const struct file_rule *rule,
                             struct error *error)
{
    struct arena *arena = package->arena;
    strings paths = {0};
    FOR_EACH (file, package->files)
        if ((*file)->recipe_path)
            PUSH(arena, paths, *rule->pattern == '/' ? (*file)->path : (*file)->recipe_path);
    const char *hint = text_did_you_mean(arena, rule->pattern, paths);
    return origin_error(error, rule->origin, "%s installed no %s like %s%s",
                        package->source->rules.recipe_name, rule->folder ? "folder" : "file",
                        rule->pattern, *hint ? hint : "; correct the pattern, or add a `when`");
}

// Adds a ghost or an empty folder that the build did not install.
static bool add_missing(struct package *package, const struct file_rule *rule, struct error *error)
{
    const char *path = absolute_path(package, rule->pattern);
    if (!text_is_word(path, "/._+-@:") || map_get(&package->files_by_path, path))
        return refuse_unmatched(package, rule, error);
    if (path_is_system_folder(path))
        return origin_error(error, rule->origin, "%s belongs to the system; name a path in it",
                            path);
    struct package_file file = {
        .path = path,
        .type = rule->folder ? FILE_FOLDER : FILE_REGULAR,
        .mode = rule->folder ? 0755 : 0644,
        .content = CONTENT_GENERATED,
        .text = "",
        .recipe_path = split_recipe_path(package, path),
        .owned = rule->folder,
    };
    if (!rule->folder && path_below(file.recipe_path, "etc"))
        file.flags = FILE_CONFIG;
    package_add_file(package, split_choose(package, &file), file)->subpackage->made = true;
    return true;
}

static void make_ghost(struct package_file *file)
{
    // Removal deletes a ghost unless it is configuration, which a log or a PID file is not.
    if (file->content == CONTENT_BUILT && !path_below(file->recipe_path, "etc"))
        file->flags &= ~(unsigned)FILE_CONFIG;
    file->flags |= FILE_GHOST;
    file->privileged_mode = NULL;
    if (file->type != FILE_REGULAR)
        return;
    file->content = CONTENT_GENERATED;
    file->text = "";
    file->host_path = NULL;
}

static void set_config(struct package_file *file, enum file_config config)
{
    file->flags &= ~(unsigned)(FILE_CONFIG | FILE_REPLACED);
    if (config != CONFIG_NO)
        file->flags |= config == CONFIG_REPLACE ? FILE_CONFIG | FILE_REPLACED : FILE_CONFIG;
}

// A link has no mode of its own. That matters if the mode was to give a privilege, or to keep other
// users out.
static bool check_mode_of_link(const struct file_rule *rule, const struct package_file *file,
                               struct error *error)
{
    if (file->type != FILE_LINK || !rule->mode || strpbrk(rule->pattern, "*?[") ||
        !package_file_matches(file, rule->pattern, false))
        return true;
    unsigned long mode = strtoul(rule->mode, NULL, 8);
    return ((mode & S_IROTH) && !(mode & (S_ISUID | S_ISGID))) ||
           origin_error(error, rule->origin,
                        "%s is a link to %s, and a link cannot have mode %s; name the file itself",
                        file->path, file->target, rule->mode);
}

static bool apply_to_file(struct package *package, const struct file_rule *rule,
                          struct package_file *file, struct error *error)
{
    bool sets_mode =
        rule->mode && file->type != FILE_LINK && package_file_matches(file, rule->pattern, false);
    bool sets_attributes = rule->owner || rule->group || sets_mode;
    if (file->type == FILE_FOLDER && (sets_attributes || rule->folder || rule->ghost)) {
        if (path_is_system_folder(file->path))
            return origin_error(error, rule->origin,
                                "%s is a folder of the system, whose owner and mode must stay; "
                                "name the package's own files in it",
                                file->path);
        file->owned = true;
        file->subpackage = split_choose(package, file);
        file->subpackage->made = true;
    }
    file->declared |= sets_attributes;
    file->owner = rule->owner ? rule->owner : file->owner;
    file->group = rule->group ? rule->group : file->group;
    if (sets_mode) {
        file->mode = (mode_t)strtoul(rule->mode, NULL, 8);
        file->privileged_mode = NULL;
    }
    if (rule->ghost)
        make_ghost(file);
    return true;
}

static bool apply_rule(struct package *package, const struct file_rule *rule, struct error *error)
{
    bool covers_omitted = covers_any(rule, package->omitted);
    if (!covers_omitted && !covers_any(rule, package->files))
        return refuse_unmatched(package, rule, error);
    if (rule->omit && !covers_omitted)
        return origin_error(error, rule->origin,
                            "omit leaves out only what the build installed, and %s comes from "
                            "another word, such as config_file or expose; remove that word",
                            rule->pattern);
    FOR_EACH (file, package->files)
        if (covers(rule, *file) && (!check_mode_of_link(rule, *file, error) ||
                                    !apply_to_file(package, rule, *file, error)))
            return false;
    return true;
}

// This comes after all other fields, so that a later `ghost` cannot undo a rule's `config`.
static void apply_config(struct package *package, const struct file_rule *rule)
{
    FOR_EACH (file, package->files)
        if (rule->config && (*file)->type != FILE_FOLDER && covers(rule, *file))
            set_config(*file, rule->config);
}

// If `file` makes the original of a `config_file` private, the copy must not show its text to all.
static void keep_copy_private(const struct package *package, struct package_file *copy)
{
    if (copy->content != CONTENT_COPY || !(copy->flags & FILE_CONFIG) || copy->declared)
        return;
    const struct package_file *original = map_get(&package->files_by_path, copy->source);
    if (!original || !original->declared || (original->mode & S_IROTH))
        return;
    copy->mode = original->mode & 0660;
    copy->owner = original->owner;
    copy->group = original->group;
    copy->declared = true;
}

static bool check_hard_link(const struct package *package, const struct package_file *file,
                            struct error *error)
{
    const struct package_file *first = map_get(&package->files_by_path, file->source);
    return (first->mode == file->mode && text_equal(first->owner, file->owner) &&
            text_equal(first->group, file->group) && !(first->flags & FILE_GHOST)) ||
           error_set(error, ERROR_INPUT,
                     "%s and %s are hard links of one file, so they cannot differ in owner or "
                     "mode; name both in the recipe's `file`",
                     first->path, file->path);
}

static bool check_file(const struct package *package, const struct package_file *file,
                       struct error *error)
{
    const char *mode = file->privileged_mode;
    if (mode)
        return error_set(
            error, ERROR_FAILED,
            "%s installed %s as %s (mode %s), which is never implied; in %s, say\n"
            "    file \"%s\" { mode = \"%s\", because = \"...\" }\n"
            "  or, if the file works without that bit, mode = \"0%s\". Neither compiles again",
            package->source->rules.recipe_name, file->path, *mode >= '4' ? "setuid" : "setgid",
            mode, package->source->build->node->recipe->file, file->recipe_path, mode, mode + 1);
    return file->content != CONTENT_HARD_LINK || check_hard_link(package, file, error);
}

bool file_rules_apply(struct package *package, struct error *error)
{
    // The missing files come first, so that every rule's pattern can cover them.
    FOR_EACH (rule, package->source->rules.file_rules)
        if ((rule->ghost || rule->folder) && !covers_any(rule, package->files) &&
            !covers_any(rule, package->omitted) && !add_missing(package, rule, error))
            return false;
    FOR_EACH (rule, package->source->rules.file_rules)
        if (!apply_rule(package, rule, error))
            return false;
    FOR_EACH (rule, package->source->rules.file_rules)
        apply_config(package, rule);
    FOR_EACH (file, package->files) {
        keep_copy_private(package, *file);
        if (!check_file(package, *file, error))
            return false;
    }
    return true;
}

// An ELF file of any kind, or a static library.
static bool is_compiled(const char *host_path)
{
    AUTO_FD int fd = open(host_path, O_RDONLY | O_CLOEXEC);
    char start[16] = {0};
    return fd >= 0 && read(fd, start, sizeof start - 1) > 0 &&
           (text_starts(start, "\177ELF") ||
            (text_starts(start, "!<arch>\n") && text_ends(host_path, ".a")));
}

bool noarch_check(const struct package *package, struct error *error)
{
    FOR_EACH (each, package->files) {
        const struct package_file *file = *each;
        if (file->subpackage->noarch && file->type == FILE_REGULAR && file->host_path &&
            is_compiled(file->host_path))
            return error_set(error, ERROR_FAILED,
                             "%s is declared noarch, but %s is compiled code; in %s, drop noarch "
                             "or give it only to a subpackage without such files",
                             file->subpackage->name, file->path,
                             package->source->build->node->recipe->file);
    }
    return true;
}
