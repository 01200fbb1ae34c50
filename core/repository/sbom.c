#include "repository/sbom.h"

#include "fetch/source.h"
#include "fetch/url.h"
#include "model/advisory.h"
#include "util/json.h"
#include "util/path.h"

#include <string.h>
#include <uuid/uuid.h>

static void add_property(json_t *component, const char *name, const char *value)
{
    if (value)
        json_array_append_new(json_object_get(component, "properties"),
                              json_pack("{ss+ ss}", "name", "hpcbuild:", name, "value", value));
}

const char *sbom_public_address(struct arena *arena, const char *address)
{
    if (!url_is_local(address))
        return url_shown(arena, address);
    strings parts = text_split(arena, address, "/");
    return parts.count ? parts.items[parts.count - 1] : "";
}

static const char *source_url(struct arena *arena, const struct source *source)
{
    if (source->kind == SOURCE_APT)
        return text_format(arena, "pkg:deb/debian/%s?arch=source&distro=%s", source->location,
                           source->suite);
    return url_of(arena, sbom_public_address(arena, source->location), "");
}

static json_t *reference_json(struct arena *arena, const struct chosen_source *chosen)
{
    const struct source *source = chosen->source;
    json_t *reference =
        json_pack("{ss ss s[{ss ss}]}", "type", source->kind == SOURCE_GIT ? "vcs" : "distribution",
                  "url", source_url(arena, source), "hashes", "alg",
                  source->kind == SOURCE_GIT ? "SHA-1" : "SHA-256", "content", chosen->digest);
    json_set_text(reference, "comment", chosen->second ? chosen->second->name : NULL);
    return reference;
}

static void add_origin(struct arena *arena, json_t *component, const struct build *build)
{
    const struct source *source = build->source.source;
    json_t *references = json_pack("[o]", reference_json(arena, &build->source));
    FOR_EACH (chosen, build->source.seconds)
        json_array_append_new(references, reference_json(arena, chosen));
    json_object_set_new(component, "externalReferences", references);
    add_property(component, "package", build->node->recipe->name);
    add_property(component, "build-key", build->key);
    add_property(component, "inside", source->inside);
    add_property(component, "advisory", node_release_warning(build->node));
    FOR_EACH (found, build->node->advisories)
        add_property(component, "advisory",
                     text_format(arena, "%s is %s", found->advisory->name,
                                 advisory_state_name(found->state)));
    FOR_EACH (patch, build->patches)
        add_property(component, "patch",
                     text_format(arena, "%s %s", path_name((*patch)->path), (*patch)->digest));
    FOR_EACH (edge, build->node->edges)
        if (edge->node->external || edge->node->built_against)
            add_property(
                component, "built-against",
                text_format(arena, "%s %s", edge->node->id, node_as_compiled(edge->node)->version));
}

const char *sbom_component(struct arena *arena, const struct source_package *source_package,
                           const struct target *target, strings recipes)
{
    const char *version = text_format(arena, "%s-%s", source_package->version,
                                      source_package_release(arena, source_package, target));
    json_auto_t *component = json_pack(
        "{ss ss ss ss ss ss s[]}", "type", "library", "bom-ref", source_package->name, "name",
        source_package->name, "version", version, "description", source_package->summary, "purl",
        text_format(arena, "pkg:rpm/hpcbuild/%s@%s?arch=%s", source_package->name, version,
                    source_package->rules.noarch ? "noarch" : target->arch),
        "properties");
    if (source_package->license)
        json_object_set_new(component, "licenses",
                            json_pack("[{ss}]", "expression", source_package->license));
    if (source_package->vendor)
        json_object_set_new(component, "supplier",
                            json_pack("{ss}", "name", source_package->vendor));
    if (source_package->build)
        add_origin(arena, component, source_package->build);
    FOR_EACH (feature, source_package->features)
        add_property(component, "feature", *feature);
    FOR_EACH (folder, recipes)
        add_property(component, "recipes", *folder);
    return json_render(arena, component);
}

// Adds a component that a package needs, and that the repository does not describe.
static void add_outsider(json_t *sbom, const char *name, const char *description)
{
    json_array_append_new(json_object_get(sbom, "components"),
                          json_pack("{ss ss ss ss}", "type", "library", "bom-ref", name, "name",
                                    name, "description", description));
}

static void add_package(struct arena *arena, json_t *sbom, const struct record *record,
                        const struct record_entry *package, strings *externals, strings *of_base)
{
    strings names = {0};
    FOR_EACH (need, package->details->needs) {
        PUSH(arena, names, need->name);
        if (need->external)
            strings_add_once(arena, externals, need->name);
        else if (record->base && !record_current(record, need->name))
            strings_add_once(arena, of_base, need->name);
    }
    json_array_append_new(json_object_get(sbom, "components"),
                          json_loads(package->details->component, 0, NULL));
    json_array_append_new(
        json_object_get(sbom, "dependencies"),
        json_pack("{ss so}", "ref", package->name, "dependsOn", json_strings(names)));
}

bool sbom_write(struct arena *arena, const struct record *record, const char *path,
                struct error *error)
{
    json_auto_t *sbom =
        json_pack("{ss ss si s{s{ss ss}} s[] s[]}", "bomFormat", "CycloneDX", "specVersion", "1.5",
                  "version", (int)record->publications.count, "metadata", "component", "type",
                  "platform", "name", record->variant, "components", "dependencies");
    strings externals = {0}, of_base = {0};
    FOR_EACH (package, record->packages)
        if (package->details->component && package->current)
            add_package(arena, sbom, record, package, &externals, &of_base);
    FOR_EACH (external, externals)
        add_outsider(sbom, *external, "Supplied by the nodes");
    // The base moves by itself, so a version given here would go stale.
    FOR_EACH (name, of_base)
        add_outsider(sbom, *name,
                     text_format(arena, "Supplied by the base; see %s.cdx.json", record->base));
    const char *text = json_render(arena, sbom);
    uuid_t serial;
    char digits[37];
    uuid_generate_sha1(serial, *uuid_get_template("url"), text, strlen(text));
    uuid_unparse_lower(serial, digits);
    json_set_text(sbom, "serialNumber", text_format(arena, "urn:uuid:%s", digits));
    return json_write(path, sbom, error);
}

bool sbom_is_of(const struct record *record, const char *path)
{
    json_auto_t *sbom = json_load_file(path, 0, NULL);
    return (size_t)json_integer_value(json_object_get(sbom, "version")) ==
           record->publications.count;
}
