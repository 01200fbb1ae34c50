#include "repository/new_release.h"

#include "model/advisory.h"
#include "repository/relation_queries.h"
#include "rpm/rpm_body.h"
#include "rpm/rpm_header.h"
#include "rpm/rpmbuild.h"
#include "util/json.h"
#include "util/path.h"

#include <stdlib.h>
#include <sys/stat.h>

// A flavour's name says "gpu" or "nogpu", but not of which package. This list names the packages.
static strings flavour_in_full(struct arena *arena, const struct node *node)
{
    strings choices = {0};
    if (!node->identity.flavour.count)
        return choices;
    node_list nodes = node_closure(arena, node);
    PUSH(arena, nodes, (struct node *)node);
    FOR_EACH (each, nodes)
        FOR_EACH (feature, (*each)->features)
            if (strings_have(node->identity.flavour, feature->name) ||
                strings_have(node->identity.flavour, text_format(arena, "no%s", feature->name)))
                PUSH(arena, choices,
                     text_format(arena, "%s%c%s", (*each)->id, feature->on ? '+' : '-',
                                 feature->name));
    strings_sort(&choices);
    return choices;
}

static void add_needs(struct arena *arena, const struct source_package *package,
                      struct release_details *details)
{
    FOR_EACH (member, package->members)
        PUSH(arena, details->needs, {.name = (*member)->rpm_name, .package = (*member)->id});
    FOR_EACH (requirement, package->requirements) {
        const struct node *provider = requirement->edge->node;
        PUSH(arena, details->needs,
             {.name = provider->rpm_name,
              .package = provider->id,
              .prefix = provider->external ? NULL : provider->layout.prefix,
              .epoch = provider->epoch,
              .external = provider->external != NULL,
              .range = requirement->range,
              .features = requirement->features});
    }
}

static struct record_entry describe(struct arena *arena, const struct source_package *package,
                                    const struct request *variant, const struct target *target)
{
    struct release_details *details = NEW(arena, struct release_details);
    *details = (struct release_details){.loaded = true,
                                        .unsaved = true,
                                        .features = package->provides,
                                        .package_inputs = package->inputs};
    add_needs(arena, package, details);
    const struct node *node = package->build ? package->build->node : NULL;
    if (node) {
        details->package = node->id;
        details->prefix = node->layout.prefix;
        details->features = package->features;
        details->flavour = flavour_in_full(arena, node);
        details->build_inputs = package->build->inputs;
        details->upgrades = upgrade_targets_find(arena, node, variant);
        FOR_EACH (found, node->advisories)
            PUSH(arena, details->advisories,
                 {found->advisory->name, severity_name(found->advisory->severity),
                  advisory_state_name(found->state), found->advisory->about,
                  advisory_bars_publishing(found)});
    }
    return (struct record_entry){.name = package->name,
                                 .version = package->version,
                                 .key = package->key,
                                 .release = source_package_release(arena, package, target),
                                 .number = package->number,
                                 .epoch = package->epoch,
                                 .date = package->date,
                                 .site_named = node && node->setting->name,
                                 .published_subpackages = package->published_subpackages,
                                 .changelog = package->changelog,
                                 .details = details};
}

// The names in a variant's `provides` or `obsoletes`, for the main package and without versions.
static void add_declared(struct arena *arena, strings declared, strings *relations)
{
    FOR_EACH (text, declared)
        PUSH(arena, *relations, relation_package(arena, text_replace(arena, *text, "{part}", "")));
}

struct record_entry new_release_foresee(struct arena *arena, const struct source_package *package,
                                        const struct request *variant, const struct target *target)
{
    struct record_entry entry = describe(arena, package, variant, target);
    struct listed_package header = {
        .name = entry.name,
        .evr = text_format(arena, "%d:%s-%s", entry.epoch, entry.version, entry.release),
        .arch = target->arch};
    PUSH(arena, header.provides, text_format(arena, "%s = %s", header.name, header.evr));
    strings_add_all(arena, &header.provides, package->provides);
    FOR_EACH (feature, package->features)
        PUSH(arena, header.provides, text_format(arena, "%s(feature:%s)", header.name, *feature));
    if (package->build) {
        add_declared(arena, package->build->node->setting->provides, &header.provides);
        add_declared(arena, package->build->node->setting->obsoletes, &header.obsoletes);
    }
    PUSH(arena, entry.details->rpms, {.header = header});
    return entry;
}

static struct listed_file described_file(struct arena *arena, const json_t *object)
{
    const char *type = json_text(object, "type"), *permissions = json_text(object, "mode");
    unsigned mode = text_equal(type, "folder") ? S_IFDIR
                    : text_equal(type, "link") ? S_IFLNK
                                               : S_IFREG;
    strings flags = json_texts_at(arena, object, "flags");
    return (struct listed_file){
        .path = text_copy(arena, json_text(object, "path")),
        .mode = mode | (unsigned)strtoul(permissions ? permissions : "", NULL, 8),
        .ghost = strings_have(flags, "ghost"),
        .attributes =
            listed_attributes(arena, json_text(object, "owner"), json_text(object, "group"),
                              strings_have(flags, "config"), strings_have(flags, "noreplace"))};
}

// Reading attributes back starts a process, so it is done only for an RPM that should have some.
static bool has_attributes(const struct listed_package *described)
{
    FOR_EACH (file, described->files)
        if (!text_equal(file->attributes, "root:root"))
            return true;
    return false;
}

static bool add_described(struct arena *arena, const json_t *object, const char *folder,
                          struct release_details *details, struct error *error)
{
    struct listed_package described = {.name = text_copy(arena, json_text(object, "name")),
                                       .provides = json_texts_at(arena, object, "provides"),
                                       .requires = json_texts_at(arena, object, "requires"),
                                       .recommends = json_texts_at(arena, object, "recommends"),
                                       .conflicts = json_texts_at(arena, object, "conflicts"),
                                       .obsoletes = json_texts_at(arena, object, "obsoletes")};
    size_t index;
    json_t *file;
    json_array_foreach (json_object_get(object, "files"), index, file)
        PUSH(arena, described.files, described_file(arena, file));
    PUSH(arena, details->described, described);
    FOR_EACH (rpm, details->rpms) {
        if (!text_equal(rpm->header.name, described.name))
            continue;
        rpm->outside = json_texts_at(arena, object, "build_root");
        strings_add_all(arena, &rpm->outside, json_texts_at(arena, object, "outside"));
        const char *path = path_join(arena, folder, json_text(object, "file"));
        if (has_attributes(&described) &&
            !rpm_header_read_attributes(arena, path, &rpm->header, error))
            return false;
    }
    return true;
}

bool new_release_read(struct arena *arena, const struct source_package *package,
                      const struct request *variant, const struct target *target,
                      const char *folder, struct record_entry *entry, struct error *error)
{
    *entry = describe(arena, package, variant, target);
    const char *tree = package->build ? package->build->tree : NULL;
    strings files = rpmbuild_files(arena, folder);
    FOR_EACH (file, files) {
        const char *path = path_join(arena, folder, *file);
        PUSH(arena, entry->rpms, {*file, rpm_body_digest(arena, path), rpm_body_size(path)});
        if (!text_ends(path, ".src.rpm") &&
            !details_add_rpm(arena, entry->details, path, tree, error))
            return false;
    }
    json_auto_t *description =
        json_read_versioned(path_join(arena, folder, RPMBUILD_RECORD), "package record", 2, error);
    FOR_EACH (need, entry->details->needs)
        need->symbols = json_texts_at(arena, json_object_get(description, "imports"), need->name);
    size_t index;
    json_t *rpm;
    json_array_foreach (json_object_get(description, "rpms"), index, rpm)
        if (!add_described(arena, rpm, folder, entry->details, error))
            return false;
    return description;
}
