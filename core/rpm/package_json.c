#include "rpm/package_json.h"

#include "package/imports.h"
#include "rpm/relation_text.h"
#include "util/json.h"

enum { FORMAT = 2 };

static json_t *file_json(struct arena *arena, const struct package_file *file)
{
    static const char *const types[] = {
        [FILE_REGULAR] = "file", [FILE_FOLDER] = "folder", [FILE_LINK] = "link"};
    const char *mode = text_format(arena, "%04o", file->mode);
    json_t *object = json_pack("{ss ss ss ss ss}", "path", file->path, "type", types[file->type],
                               "mode", mode, "owner", file->owner, "group", file->group);
    json_set_text(object, "target", file->target);
    strings flags = {0};
    if (file->flags & FILE_CONFIG)
        PUSH(arena, flags, "config");
    if ((file->flags & FILE_CONFIG) && !(file->flags & FILE_REPLACED))
        PUSH(arena, flags, "noreplace");
    if (file->flags & FILE_GHOST)
        PUSH(arena, flags, "ghost");
    if (file->flags & FILE_LICENSE)
        PUSH(arena, flags, "license");
    if (flags.count)
        json_object_set_new(object, "flags", json_strings(flags));
    return object;
}

static void set_sorted(json_t *object, const char *key, strings texts)
{
    strings_sort(&texts);
    json_object_set_new(object, key, json_strings(texts));
}

static void set_relations(const struct package *package, const struct subpackage *subpackage,
                          json_t *object)
{
    static const char *const keys[] = {[PROVIDES] = "provides",
                                       [REQUIRES] = "requires",
                                       [RECOMMENDS] = "recommends",
                                       [CONFLICTS] = "conflicts",
                                       [OBSOLETES] = "obsoletes"};
    struct arena *arena = package->arena;
    strings texts[RELATION_KINDS] = {0}, build_root = {0}, outside = {0};
    // rpmbuild adds these two by itself.
    const char *isa = subpackage->noarch ? NULL : rpm_isa(package->source->arch);
    PUSH(arena, texts[PROVIDES],
         text_format(arena, "%s = %s", subpackage->name, package->full_version));
    if (isa)
        PUSH(arena, texts[PROVIDES],
             text_format(arena, "%s(%s) = %s", subpackage->name, isa, package->full_version));
    for (int kind = 0; kind < RELATION_KINDS; kind++) {
        FOR_EACH (relation, subpackage->relations[kind]) {
            const char *text = relation_text(arena, relation);
            strings_add_once(arena, &texts[kind], text);
            if (relation->supplier == SUPPLIER_BUILD_ROOT)
                strings_add_once(arena, &build_root, text);
            if (relation->supplier == SUPPLIER_OUTSIDE)
                strings_add_once(arena, &outside, text);
        }
        set_sorted(object, keys[kind], texts[kind]);
    }
    set_sorted(object, "build_root", build_root);
    set_sorted(object, "outside", outside);
}

static const char *file_name(const struct package *package, const char *name, const char *arch)
{
    return text_format(package->arena, "%s-%s-%s.%s.rpm", name, package->source->version,
                       package->release, arch);
}

static json_t *subpackage_json(const struct package *package, const struct subpackage *subpackage)
{
    const char *arch = subpackage->noarch ? "noarch" : package->source->arch;
    json_t *files = json_array();
    FOR_EACH (file, subpackage->files)
        json_array_append_new(files, file_json(package->arena, *file));
    json_t *object = json_pack("{ss ss ss so}", "name", subpackage->name, "arch", arch, "file",
                               file_name(package, subpackage->name, arch), "files", files);
    set_relations(package, subpackage, object);
    return object;
}

json_t *package_json(const struct plan *plan, const struct package *package)
{
    const struct source_package *source = package->source;
    json_t *rpms = json_array();
    FOR_EACH (subpackage, package->subpackages)
        json_array_append_new(rpms, subpackage_json(package, *subpackage));
    json_t *object =
        json_pack("{si si so}", "format", FORMAT, "epoch", source->epoch, "rpms", rpms);
    json_set_text(object, "name", source->name);
    json_set_text(object, "version", source->version);
    json_set_text(object, "release", package->release);
    json_set_text(object, "source_rpm", file_name(package, source->name, "src"));
    json_object_set_new(object, "dropped", json_strings(package->dropped));
    json_object_set_new(object, "imports", imports_find(package->arena, plan, source));
    return object;
}
