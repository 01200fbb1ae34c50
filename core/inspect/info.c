#include "inspect/info.h"

#include "fetch/url.h"
#include "model/advisory.h"
#include "util/json.h"
#include "util/path.h"

static json_t *add_entry(struct arena *arena, json_t *list, struct origin origin)
{
    json_t *entry = json_pack("{ss}", "origin", origin_text(arena, origin));
    json_array_append_new(list, entry);
    return entry;
}

static void set_when(struct arena *arena, json_t *entry, const struct spec *when)
{
    const char *text = spec_text(arena, when);
    json_set_text(entry, "when", *text ? text : NULL);
}

static bool concerns(struct arena *arena, const struct spec *when, version_range range)
{
    return range_intersect(arena, when->range, range).count > 0;
}

static json_t *releases_json(struct arena *arena, const struct recipe *recipe, version_range range)
{
    json_t *list = json_array();
    FOR_EACH (release, recipe->releases) {
        if (!range_contains(range, release->version))
            continue;
        json_t *entry = add_entry(arena, list, release->origin);
        json_set_text(entry, "version", release->version);
        json_object_set_new(entry, "built", json_boolean(release->built));
        json_set_text(entry, "advisory", release->advisory);
        json_set_text(entry, "source", url_shown(arena, release->sources.items[0].location));
        json_object_set_new(entry, "sha256", json_strings(release->sources.items[0].checksums));
    }
    return list;
}

static json_t *features_json(struct arena *arena, const struct recipe *recipe, version_range range)
{
    json_t *list = json_array();
    FOR_EACH (feature, recipe->features) {
        if (!concerns(arena, &feature->when, range))
            continue;
        json_t *entry = add_entry(arena, list, feature->origin);
        json_set_text(entry, "name", feature->name);
        json_set_text(entry, "about", feature->about);
        json_object_set_new(entry, "default", json_boolean(feature->default_on));
        set_when(arena, entry, &feature->when);
    }
    return list;
}

static json_t *rules_json(struct arena *arena, rule_list rules, bool have_kind, version_range range)
{
    json_t *list = json_array();
    FOR_EACH (rule, rules) {
        if (!concerns(arena, &rule->when, range))
            continue;
        json_t *entry = add_entry(arena, list, rule->origin);
        json_set_text(entry, "spec", spec_text(arena, &rule->spec));
        json_set_text(entry, "kind", have_kind ? edge_kind_name(rule->kind) : NULL);
        json_set_text(entry, "because", rule->because);
        json_set_text(entry, "see", rule->see);
        json_object_set_new(entry, "inferred", json_boolean(rule->inferred));
        set_when(arena, entry, &rule->when);
    }
    return list;
}

static json_t *advisories_json(struct arena *arena, const struct recipe *recipe,
                               version_range range)
{
    json_t *list = json_array();
    FOR_EACH (advisory, recipe->advisories) {
        if (!concerns(arena, &advisory->when, range))
            continue;
        strings patches = {0};
        FOR_EACH (patch, recipe->patches)
            if (strings_have(patch->fixes, advisory->name) &&
                concerns(arena, &patch->when, range)) {
                const char *when = spec_text(arena, &patch->when);
                PUSH(arena, patches,
                     text_format(arena, "%s%s%s", path_name(patch->path), *when ? " in " : "",
                                 when));
            }
        json_t *entry = add_entry(arena, list, advisory->origin);
        json_set_text(entry, "name", advisory->name);
        json_set_text(entry, "severity", severity_name(advisory->severity));
        json_set_text(entry, "about", advisory->about);
        json_set_text(entry, "see", advisory->see);
        json_set_text(entry, "fixed_by", patches.count ? strings_join(arena, patches, ", ") : NULL);
        set_when(arena, entry, &advisory->when);
    }
    return list;
}

static json_t *upgrades_json(struct arena *arena, const struct recipe *recipe, version_range range)
{
    json_t *list = json_array();
    FOR_EACH (rule, recipe->upgrades) {
        if (!concerns(arena, &rule->when, range))
            continue;
        json_t *entry = add_entry(arena, list, rule->origin);
        json_set_text(entry, "from", range_text(arena, rule->from));
        json_set_text(entry, "because", rule->because);
        set_when(arena, entry, &rule->when);
    }
    return list;
}

static json_t *tests_json(struct arena *arena, const struct recipe *recipe, version_range range)
{
    json_t *list = json_array();
    FOR_EACH (test, recipe->tests) {
        if (!concerns(arena, &test->when, range))
            continue;
        json_t *entry = add_entry(arena, list, test->origin);
        json_set_text(entry, "name", test->name);
        set_when(arena, entry, &test->when);
    }
    return list;
}

json_t *describe_recipe(struct arena *arena, const struct recipe *recipe, version_range range)
{
    strings system = {0};
    FOR_EACH (need, recipe->system)
        if (concerns(arena, &need->when, range))
            strings_add_once(arena, &system, need->name);
    json_t *report = json_pack(
        "{ss sb so so so so so}", "name", recipe->name, "can_be_external",
        recipe->installed != NULL, "releases", releases_json(arena, recipe, range), "features",
        features_json(arena, recipe, range), "depends",
        rules_json(arena, recipe->depends, true, range), "conflicts",
        rules_json(arena, recipe->conflicts, false, range), "system", json_strings(system));
    json_object_set_new(report, "advisories", advisories_json(arena, recipe, range));
    json_object_set_new(report, "upgrades", upgrades_json(arena, recipe, range));
    json_object_set_new(report, "tests", tests_json(arena, recipe, range));
    json_set_text(report, "file", recipe->file);
    json_set_text(report, "summary", recipe->summary);
    json_set_text(report, "description", recipe->description);
    json_set_text(report, "license", recipe->license);
    json_set_text(report, "homepage", recipe->homepage);
    return report;
}

static json_t *specs_json(struct arena *arena, requested_specs specs)
{
    json_t *list = json_array();
    FOR_EACH (requested, specs)
        json_set_text(add_entry(arena, list, requested->origin), "spec",
                      spec_text(arena, &requested->spec));
    return list;
}

static json_t *packages_json(struct arena *arena, const struct request *variant)
{
    json_t *list = json_array();
    FOR_EACH (setting, variant->packages) {
        json_t *entry = add_entry(arena, list, setting->origin);
        json_set_text(entry, "name", setting->package);
        json_set_text(entry, "rpm_name", setting->name);
        json_set_text(entry, "prefix", setting->prefix);
        json_object_set_new(entry, "release_min", json_integer(setting->release_min));
    }
    return list;
}

static void add_network(struct arena *arena, json_t *report, const struct network_policy *policy)
{
    strings libraries = {0};
    FOR_EACH (library, policy->avoid_libraries)
        strings_add_once(arena, &libraries, library->name);
    json_object_set_new(report, "avoid_libraries", json_strings(libraries));
    json_object_set_new(report, "avoid_ports", json_strings(policy->avoid_ports));
    json_object_set_new(report, "ports", json_strings(policy->ports));
}

static json_t *classes_json(struct arena *arena, const struct request *variant)
{
    json_t *list = json_array();
    FOR_EACH (class, variant->classes) {
        json_t *entry = add_entry(arena, list, class->origin);
        json_set_text(entry, "name", class->name);
        json_set_text(entry, "inventory", class->inventory);
    }
    return list;
}

static json_t *accepted_json(struct arena *arena, const struct request *variant)
{
    json_t *list = json_array();
    FOR_EACH (acceptance, variant->accepted) {
        json_t *entry = add_entry(arena, list, acceptance->origin);
        json_set_text(entry, "name", acceptance->advisory);
        json_set_text(entry, "because", acceptance->because);
    }
    return list;
}

json_t *describe_variant(struct arena *arena, const struct request *variant, strings amended)
{
    json_t *externals = json_array();
    FOR_EACH (external, variant->externals) {
        json_t *entry = add_entry(arena, externals, external->origin);
        json_set_text(entry, "name", external->name);
        json_set_text(entry, "prefix", external->prefix);
        json_set_text(entry, "version", external->version);
    }
    json_t *report = json_pack(
        "{ss so so so so so so}", "variant", variant->variant, "stack",
        specs_json(arena, variant->roots), "constrain", specs_json(arena, variant->constraints),
        "with", specs_json(arena, variant->with), "without", specs_json(arena, variant->without),
        "externals", externals, "amends", json_strings(amended));
    json_set_text(report, "summary", variant->summary);
    json_set_text(report, "builds_on", variant->builds_on);
    json_set_text(report, "cpu", variant->cpu);
    json_object_set_new(report, "packages", packages_json(arena, variant));
    json_object_set_new(report, "build_against", specs_json(arena, variant->build_against));
    json_object_set_new(report, "node_classes", classes_json(arena, variant));
    json_object_set_new(report, "accept", accepted_json(arena, variant));
    add_network(arena, report, &variant->network);
    return report;
}
