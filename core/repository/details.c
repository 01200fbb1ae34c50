#include "repository/details.h"

#include "elf/elf_file.h"
#include "rpm/rpm_header.h"
#include "util/json.h"
#include "util/path.h"

#include <limits.h>
#include <solv/solv_xfopen.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DETAILS_FORMAT = 2 };

static const char *text_at(struct arena *arena, const json_t *object, const char *key)
{
    return text_copy(arena, json_text(object, key));
}

static const char *object_at(struct arena *arena, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_object(value) ? json_canonical(arena, value) : NULL;
}

static bool read_need(struct arena *arena, json_t *object, struct release_details *details)
{
    struct record_need need = {
        .name = text_at(arena, object, "name"),
        .package = text_at(arena, object, "package"),
        .prefix = text_at(arena, object, "prefix"),
        .epoch = (int)json_integer_value(json_object_get(object, "epoch")),
        .external = json_is_true(json_object_get(object, "external")),
        .features = json_texts_at(arena, object, "features"),
        .symbols = json_texts_at(arena, object, "symbols"),
    };
    size_t index;
    json_t *interval;
    json_array_foreach (json_object_get(object, "range"), index, interval) {
        const char *from, *below;
        if (json_unpack(interval, "[ss]", &from, &below) != 0 || !*from || !*below)
            return false;
        PUSH(arena, need.range, {text_copy(arena, from), text_copy(arena, below)});
    }
    PUSH(arena, details->needs, need);
    return need.name && need.package;
}

bool details_read_summary(struct arena *arena, json_t *object, struct release_details *details)
{
    details->features = json_texts_at(arena, object, "features");
    details->component = object_at(arena, object, "component");
    size_t index;
    json_t *need, *needs = json_object_get(object, "requires");
    json_array_foreach (needs, index, need)
        if (!read_need(arena, need, details))
            return false;
    return json_is_array(needs);
}

static bool read_files(struct arena *arena, json_t *object, struct rpm_details *rpm)
{
    const char *path;
    json_t *value;
    json_object_foreach (json_object_get(object, "files"), path, value) {
        int mode, ghost;
        const char *digest;
        if (json_unpack(value, "[isb]", &mode, &digest, &ghost) != 0)
            return false;
        PUSH(arena, rpm->header.files,
             {text_copy(arena, path), (unsigned)mode, text_copy(arena, digest), .ghost = ghost});
    }
    json_object_foreach (json_object_get(object, "links"), path, value) {
        if (!json_is_string(value))
            return false;
        PUSH(arena, rpm->links,
             {text_copy(arena, path), text_copy(arena, json_string_value(value))});
    }
    json_object_foreach (json_object_get(object, "elf"), path, value)
        PUSH(arena, rpm->elf_files,
             {.path = text_copy(arena, path),
              .soname = text_at(arena, value, "soname"),
              .needed = json_texts_at(arena, value, "needed"),
              .runpath = json_texts_at(arena, value, "runpath"),
              .imports = json_texts_at(arena, value, "imports"),
              .exports = json_texts_at(arena, value, "exports")});
    return true;
}

static bool read_rpm(struct arena *arena, json_t *object, struct release_details *details)
{
    struct rpm_details rpm = {
        .header = {.name = text_at(arena, object, "name"),
                   .evr = text_at(arena, object, "evr"),
                   .arch = text_at(arena, object, "arch"),
                   .provides = json_texts_at(arena, object, "provides"),
                   .requires = json_texts_at(arena, object, "requires"),
                   .recommends = json_texts_at(arena, object, "recommends"),
                   .conflicts = json_texts_at(arena, object, "conflicts"),
                   .obsoletes = json_texts_at(arena, object, "obsoletes")},
        .outside = json_texts_at(arena, object, "outside"),
    };
    if (!rpm.header.name || !rpm.header.evr || !rpm.header.arch || !read_files(arena, object, &rpm))
        return false;
    PUSH(arena, details->rpms, rpm);
    return true;
}

static bool read_advisory(struct arena *arena, json_t *object, struct release_details *details)
{
    struct record_advisory advisory = {
        text_at(arena, object, "name"), text_at(arena, object, "severity"),
        text_at(arena, object, "state"), text_at(arena, object, "about"),
        json_is_true(json_object_get(object, "bars_publishing"))};
    PUSH(arena, details->advisories, advisory);
    return advisory.name && advisory.severity && advisory.state;
}

static bool read_upgrade(struct arena *arena, json_t *object, struct release_details *details)
{
    struct upgrade_target target = {.version = text_at(arena, object, "version"),
                                    .because = text_at(arena, object, "because"),
                                    .barred_by = json_texts_at(arena, object, "barred_by")};
    size_t index;
    json_t *interval, *from = json_object_get(object, "from");
    json_array_foreach (from, index, interval)
        PUSH(arena, target.from,
             {text_at(arena, interval, "from"), text_at(arena, interval, "below")});
    PUSH(arena, details->upgrades, target);
    return target.version && json_is_array(from);
}

static bool read_release(struct arena *arena, json_t *object, struct release_details *details)
{
    *details = (struct release_details){
        .package = text_at(arena, object, "package"),
        .prefix = text_at(arena, object, "prefix"),
        .flavour = json_texts_at(arena, object, "flavour"),
        .package_inputs = object_at(arena, object, "package_inputs"),
        .build_inputs = object_at(arena, object, "build_inputs"),
    };
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(object, "rpms"), index, item)
        if (!read_rpm(arena, item, details))
            return false;
    json_array_foreach (json_object_get(object, "advisories"), index, item)
        if (!read_advisory(arena, item, details))
            return false;
    json_array_foreach (json_object_get(object, "upgrades"), index, item)
        if (!read_upgrade(arena, item, details))
            return false;
    return details_read_summary(arena, object, details);
}

bool details_read(struct arena *arena, const char *path, struct release_details *details,
                  struct error *error)
{
    FILE *stream = solv_xfopen(path, "r");
    if (!stream)
        return error_errno(error, "cannot read %s", path);
    json_auto_t *object = json_loadf(stream, 0, NULL);
    fclose(stream);
    details->loaded = object && read_release(arena, object, details);
    return details->loaded ||
           error_set(error, ERROR_INPUT,
                     "%s is not as hpcbuild wrote it; delete it, and the next run reads the RPMs "
                     "instead",
                     path);
}

static json_t *need_json(const struct record_need *need)
{
    json_t *intervals = json_array();
    FOR_EACH (interval, need->range)
        json_array_append_new(intervals, json_pack("[ss]", interval->from, interval->below));
    return json_pack("{ss ss ss? si sb so so so}", "name", need->name, "package", need->package,
                     "prefix", need->prefix, "epoch", need->epoch, "external", need->external,
                     "range", intervals, "features", json_strings(need->features), "symbols",
                     json_strings(need->symbols));
}

static json_t *rpm_json(const struct rpm_details *rpm)
{
    const struct listed_package *header = &rpm->header;
    json_t *files = json_object(), *links = json_object(), *elf_files = json_object();
    FOR_EACH (file, header->files)
        json_object_set_new(files, file->path,
                            json_pack("[isb]", (int)file->mode, file->digest, file->ghost));
    FOR_EACH (link, rpm->links)
        json_set_text(links, link->path, link->target);
    FOR_EACH (elf, rpm->elf_files)
        json_object_set_new(
            elf_files, elf->path,
            json_pack("{ss? so so so so}", "soname", elf->soname, "needed",
                      json_strings(elf->needed), "runpath", json_strings(elf->runpath), "imports",
                      json_strings(elf->imports), "exports", json_strings(elf->exports)));
    json_t *object =
        json_pack("{ss ss ss so so so}", "name", header->name, "evr", header->evr, "arch",
                  header->arch, "files", files, "links", links, "elf", elf_files);
    json_object_set_new(object, "provides", json_strings(header->provides));
    json_object_set_new(object, "requires", json_strings(header->requires));
    json_object_set_new(object, "recommends", json_strings(header->recommends));
    json_object_set_new(object, "conflicts", json_strings(header->conflicts));
    json_object_set_new(object, "obsoletes", json_strings(header->obsoletes));
    json_object_set_new(object, "outside", json_strings(rpm->outside));
    return object;
}

static json_t *advisories_json(const struct release_details *details)
{
    json_t *list = json_array();
    FOR_EACH (advisory, details->advisories)
        json_array_append_new(list, json_pack("{ss ss ss ss? sb}", "name", advisory->name,
                                              "severity", advisory->severity, "state",
                                              advisory->state, "about", advisory->about,
                                              "bars_publishing", advisory->bars_publishing));
    return list;
}

static json_t *upgrades_json(upgrade_targets targets)
{
    json_t *list = json_array();
    FOR_EACH (target, targets) {
        json_t *from = json_array();
        FOR_EACH (interval, target->from)
            json_array_append_new(
                from, json_pack("{ss? ss?}", "from", interval->from, "below", interval->below));
        json_array_append_new(list, json_pack("{ss so ss? so}", "version", target->version, "from",
                                              from, "because", target->because, "barred_by",
                                              json_strings(target->barred_by)));
    }
    return list;
}

static void set_object(json_t *object, const char *key, const char *json)
{
    if (json)
        json_object_set_new(object, key, json_loads(json, 0, NULL));
}

bool details_write(const struct release_details *details, const char *path, struct error *error)
{
    json_t *needs = json_array(), *rpms = json_array();
    FOR_EACH (need, details->needs)
        json_array_append_new(needs, need_json(need));
    FOR_EACH (rpm, details->rpms)
        json_array_append_new(rpms, rpm_json(rpm));
    json_auto_t *object = json_pack(
        "{si so so so so}", "format", DETAILS_FORMAT, "features", json_strings(details->features),
        "flavour", json_strings(details->flavour), "requires", needs, "rpms", rpms);
    json_set_text(object, "package", details->package);
    json_set_text(object, "prefix", details->prefix);
    json_object_set_new(object, "advisories", advisories_json(details));
    json_object_set_new(object, "upgrades", upgrades_json(details->upgrades));
    set_object(object, "component", details->component);
    set_object(object, "package_inputs", details->package_inputs);
    set_object(object, "build_inputs", details->build_inputs);
    FILE *stream = solv_xfopen(path, "w");
    if (!stream)
        return error_errno(error, "cannot write %s", path);
    bool written = json_dumpf(object, stream, JSON_COMPACT | JSON_SORT_KEYS) == 0;
    return (fclose(stream) == 0 && written) || error_errno(error, "cannot write %s", path);
}

static void add_elf_file(struct arena *arena, struct rpm_details *rpm, const char *path,
                         const char *on_host)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    const struct elf_file *file = elf_file_read(scratch, on_host);
    if (!file)
        return;
    struct elf_details elf = {.path = path, .soname = text_copy(arena, file->soname)};
    FOR_EACH (soname, file->needed)
        PUSH(arena, elf.needed, text_copy(arena, *soname));
    const char *origin = path_parent(scratch, path);
    strings folders = file->runpath.count ? file->runpath : file->rpath;
    FOR_EACH (folder, folders) {
        const char *braced = text_replace(scratch, *folder, "${ORIGIN}", origin);
        const char *expanded = text_replace(scratch, braced, "$ORIGIN", origin);
        if (*expanded == '/')
            PUSH(arena, elf.runpath, path_absolute(arena, expanded));
    }
    FOR_EACH (symbol, file->undefined)
        if (!symbol->weak)
            PUSH(arena, elf.imports, text_copy(arena, elf_symbol_text(scratch, symbol)));
    FOR_EACH (symbol, file->defined)
        PUSH(arena, elf.exports, text_copy(arena, elf_symbol_text(scratch, symbol)));
    PUSH(arena, rpm->elf_files, elf);
}

struct rpm_details *details_add_rpm(struct arena *arena, struct release_details *details,
                                    const char *path, const char *tree, struct error *error)
{
    struct rpm_details rpm = {0};
    if (!rpm_header_read(arena, path, &rpm.header, error))
        return NULL;
    AUTO_ARENA struct arena *scratch = arena_new();
    FOR_EACH (file, rpm.header.files) {
        if (!tree || file->ghost)
            continue;
        const char *on_host = text_format(scratch, "%s%s", tree, file->path);
        char target[PATH_MAX];
        ssize_t length = S_ISLNK(file->mode) ? readlink(on_host, target, sizeof target) : 0;
        if (length > 0)
            PUSH(arena, rpm.links, {file->path, text_slice(arena, target, (size_t)length)});
        if (S_ISREG(file->mode))
            add_elf_file(arena, &rpm, file->path, on_host);
    }
    PUSH(arena, details->rpms, rpm);
    return &details->rpms.items[details->rpms.count - 1];
}
