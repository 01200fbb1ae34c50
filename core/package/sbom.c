#include "package/sbom.h"

#include "source/source.h"
#include "source/url.h"
#include "util/hash.h"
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

static const char *source_url(struct arena *arena, const struct source *source)
{
    if (source->kind == SOURCE_APT)
        return text_format(arena, "pkg:deb/debian/%s?arch=source&distro=%s", source->location,
                           source->suite);
    // A path of the build host means nothing to a reader.
    return source->kind == SOURCE_PATH ? path_name(source->location)
                                       : url_shown(arena, source->location);
}

static void add_origin(struct arena *arena, json_t *component, const struct job *job)
{
    const struct source *source = job->source.source;
    json_t *reference = json_pack(
        "{ss ss s[{ss ss}]}", "type", source->kind == SOURCE_GIT ? "vcs" : "source-distribution",
        "url", source_url(arena, source), "hashes", "alg",
        source->kind == SOURCE_GIT ? "SHA-1" : "SHA-256", "content", job->source.digest);
    json_object_set_new(component, "externalReferences", json_pack("[o]", reference));
    add_property(component, "package", job->node->recipe->name);
    add_property(component, "build-key", job->key);
    add_property(component, "inside", source->inside);
    add_property(component, "advisory", node_advisory(job->node));
    AUTO_ERROR struct error gone = {0};
    FOR_EACH (patch, job->patches) {
        const char *digest = hash_file(arena, (*patch)->path, &gone);
        add_property(component, "patch",
                     text_format(arena, "%s %s", path_name((*patch)->path), digest ? digest : ""));
    }
    FOR_EACH (edge, job->node->edges)
        if (edge->node->external || edge->node->against)
            add_property(
                component, "built-against",
                text_format(arena, "%s %s", edge->node->id, node_as_compiled(edge->node)->version));
}

const char *sbom_component(struct arena *arena, const struct bundle *bundle,
                           const struct target *target, strings recipes)
{
    const char *version =
        text_format(arena, "%s-%s", bundle->version, bundle_release(arena, bundle, target));
    json_auto_t *component = json_pack(
        "{ss ss ss ss ss ss s[]}", "type", "library", "bom-ref", bundle->name, "name", bundle->name,
        "version", version, "description", bundle->summary, "purl",
        text_format(arena, "pkg:rpm/hpcbuild/%s@%s?arch=%s", bundle->name, version, target->arch),
        "properties");
    if (bundle->license)
        json_object_set_new(component, "licenses",
                            json_pack("[{ss}]", "expression", bundle->license));
    if (bundle->job)
        add_origin(arena, component, bundle->job);
    FOR_EACH (feature, bundle->features)
        add_property(component, "feature", *feature);
    FOR_EACH (folder, recipes)
        add_property(component, "recipes", *folder);
    return json_render(arena, component);
}

static void add_package(struct arena *arena, json_t *sbom, const struct published *package,
                        strings *externals)
{
    strings names = {0};
    FOR_EACH (need, package->needs) {
        PUSH(arena, names, need->name);
        if (need->external)
            strings_add_once(arena, externals, need->name);
    }
    json_array_append_new(json_object_get(sbom, "components"),
                          json_loads(package->component, 0, NULL));
    json_array_append_new(
        json_object_get(sbom, "dependencies"),
        json_pack("{ss so}", "ref", package->name, "dependsOn", json_strings(names)));
}

bool sbom_write(struct arena *arena, const struct manifest *manifest, const char *name,
                const char *path, struct error *error)
{
    json_auto_t *sbom = json_pack("{ss ss si s{s{ss ss}} s[] s[]}", "bomFormat", "CycloneDX",
                                  "specVersion", "1.5", "version", 1, "metadata", "component",
                                  "type", "platform", "name", name, "components", "dependencies");
    strings externals = {0};
    FOR_EACH (package, manifest->packages)
        if (package->component && manifest_is_current(manifest, package))
            add_package(arena, sbom, package, &externals);
    FOR_EACH (external, externals)
        json_array_append_new(json_object_get(sbom, "components"),
                              json_pack("{ss ss ss ss}", "type", "library", "bom-ref", *external,
                                        "name", *external, "description", "Supplied by the nodes"));
    const char *text = json_render(arena, sbom);
    uuid_t serial;
    char digits[37];
    uuid_generate_sha1(serial, *uuid_get_template("url"), text, strlen(text));
    uuid_unparse_lower(serial, digits);
    json_set_text(sbom, "serialNumber", text_format(arena, "urn:uuid:%s", digits));
    return json_write(path, sbom, error);
}
