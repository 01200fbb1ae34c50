#include "package/package.h"

#include <fnmatch.h>

const char *script_phase_name(enum script_phase phase)
{
    static const char *const names[] = {
        [BEFORE_TRANSACTION] = "pretrans", [BEFORE_INSTALL] = "pre",
        [AFTER_INSTALL] = "post",          [BEFORE_ERASE] = "preun",
        [AFTER_ERASE] = "postun",          [AFTER_TRANSACTION] = "posttrans"};
    return names[phase];
}

struct subpackage *package_main(const struct package *package)
{
    return package->subpackages.items[0];
}

struct subpackage *package_find(const struct package *package, const char *suffix)
{
    FOR_EACH (subpackage, package->subpackages)
        if (text_equal((*subpackage)->suffix, suffix))
            return *subpackage;
    return NULL;
}

static const struct subpackage_rule *find_rule(const struct package *package, const char *suffix)
{
    FOR_EACH (rule, package->source->rules.subpackages)
        if (text_equal(rule->name, suffix))
            return rule;
    return NULL;
}

static const char *summary_of(const struct package *package, const struct subpackage *subpackage)
{
    const char *suffix = subpackage->suffix;
    if (!suffix)
        return package->source->summary;
    if (subpackage->rule && subpackage->rule->summary)
        return subpackage->rule->summary;
    const char *holds = text_equal(suffix, SUFFIX_DEVEL)    ? "Development files"
                        : text_equal(suffix, SUFFIX_DEBUG)  ? "Debug information"
                        : text_equal(suffix, SUFFIX_SYSTEM) ? "System files"
                                                            : suffix;
    return text_format(package->arena, "%s for %s", holds, package->source->name);
}

struct subpackage *package_get(struct package *package, const char *suffix)
{
    struct subpackage *subpackage = package_find(package, suffix);
    if (subpackage)
        return subpackage;
    const char *name = package->source->name;
    subpackage = NEW(package->arena, struct subpackage);
    subpackage->name = suffix ? text_format(package->arena, "%s-%s", name, suffix) : name;
    subpackage->suffix = suffix;
    subpackage->rule = find_rule(package, suffix);
    subpackage->noarch =
        package->source->rules.noarch || (subpackage->rule && subpackage->rule->noarch);
    subpackage->summary = summary_of(package, subpackage);
    PUSH(package->arena, package->subpackages, subpackage);
    return subpackage;
}

bool package_file_matches(const struct package_file *file, const char *pattern, bool or_above)
{
    const char *path = *pattern == '/' ? file->path : file->recipe_path;
    return path && fnmatch(pattern, path, FNM_PATHNAME | (or_above ? FNM_LEADING_DIR : 0)) == 0;
}

struct package_file *package_add_file(struct package *package, struct subpackage *subpackage,
                                      struct package_file file)
{
    struct package_file *added = map_get(&package->files_by_path, file.path);
    if (!added) {
        added = NEW(package->arena, struct package_file);
        PUSH(package->arena, package->files, added);
        map_put(package->arena, &package->files_by_path, file.path, added);
    }
    *added = file;
    added->owner = file.owner ? file.owner : "root";
    added->group = file.group ? file.group : "root";
    added->subpackage = subpackage;
    subpackage->made |= file.type != FILE_FOLDER;
    return added;
}

struct package_file *package_add_text(struct package *package, struct subpackage *subpackage,
                                      const char *path, const char *text)
{
    struct package_file file = {
        .path = path, .mode = 0644, .content = CONTENT_GENERATED, .text = text};
    return package_add_file(package, subpackage, file);
}

void package_relate(struct package *package, struct subpackage *subpackage, enum relation_kind kind,
                    struct relation relation)
{
    PUSH(package->arena, subpackage->relations[kind], relation);
}

const char *whole_capability(struct arena *arena, const char *rpm_name)
{
    return text_format(arena, "whole(%s)", rpm_name);
}
