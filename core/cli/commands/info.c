// The text is printed from the JSON report, so that the two cannot differ.
#include "cli/command.h"

#include "inspect/info.h"
#include "util/json.h"

#include <stdio.h>

static void print_field(const json_t *object, const char *key, const char *before,
                        const char *after)
{
    if (json_text(object, key))
        printf("%s%s%s", before, json_text(object, key), after);
}

static bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static void print_release(const json_t *release)
{
    printf("%-10s %s", json_text(release, "version"),
           is_set(release, "built") ? "built" : "only resolves");
    print_field(release, "advisory", "; advisory: ", "");
}

static void print_feature(const json_t *feature)
{
    printf("%-10s %s", json_text(feature, "name"), is_set(feature, "default") ? "on " : "off");
    print_field(feature, "about", "  ", "");
    print_field(feature, "when", "  (in ", ")");
}

static void print_rule(const json_t *rule)
{
    print_field(rule, "spec", "", "");
    print_field(rule, "name", "", "");
    print_field(rule, "severity", "  ", "");
    print_field(rule, "from", "from ", "");
    print_field(rule, "when", "  when ", "");
    if (!text_equal(json_text(rule, "kind"), "link"))
        print_field(rule, "kind", "  (", ")");
    print_field(rule, "origin", "  ", is_set(rule, "inferred") ? "  inferred" : "");
    print_field(rule, "because", "\n      ", "");
    print_field(rule, "about", "\n      ", "");
    print_field(rule, "fixed_by", "\n      fixed by ", "");
    print_field(rule, "see", "\n      see ", "");
}

static void print_placed(const json_t *package)
{
    print_field(package, "name", "", "");
    print_field(package, "version", " ", "");
    print_field(package, "rpm_name", " as ", "");
    print_field(package, "prefix", " in ", "");
    print_field(package, "inventory", " from ", "");
    print_field(package, "origin", "  ", "");
}

static void print_name(const json_t *name)
{
    fputs(json_string_value(name), stdout);
}

static void print_report(const json_t *report)
{
    static const struct {
        const char *key;
        void (*print)(const json_t *);
    } sections[] = {
        {"releases", print_release},     {"features", print_feature},
        {"depends", print_rule},         {"conflicts", print_rule},
        {"system", print_name},          {"stack", print_rule},
        {"constrain", print_rule},       {"with", print_rule},
        {"without", print_rule},         {"externals", print_placed},
        {"packages", print_placed},      {"amends", print_name},
        {"avoid_ports", print_name},     {"ports", print_name},
        {"avoid_libraries", print_name}, {"build_against", print_rule},
        {"node_classes", print_placed},  {"advisories", print_rule},
        {"upgrades", print_rule},        {"tests", print_rule},
        {"accept", print_rule},
    };
    print_field(report, "name", "", "");
    print_field(report, "variant", "variant ", "");
    print_field(report, "summary", ": ", "");
    print_field(report, "homepage", "\n  homepage  ", "");
    print_field(report, "license", "\n  license   ", "");
    print_field(report, "file", "\n  recipe    ", "");
    print_field(report, "builds_on", "\n  builds on ", "");
    print_field(report, "cpu", "\n  cpu       ", "");
    if (is_set(report, "can_be_external"))
        print_field(report, "name", "\n  external  --external ", "=PREFIX uses an installed copy");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const json_t *list = json_object_get(report, sections[i].key);
        if (json_array_size(list))
            printf("\n\n%s", sections[i].key);
        for (size_t at = 0; at < json_array_size(list); at++) {
            fputs("\n  ", stdout);
            sections[i].print(json_array_get(list, at));
        }
    }
    putchar('\n');
}

static json_t *about_variant(struct invocation *call, const char *name, struct error *error)
{
    struct request variant = {0};
    if (!catalog_variant(call->project.catalog, name, &variant, error))
        return NULL;
    return describe_variant(call->arena, &variant, catalog_amended_names(call->project.catalog));
}

static json_t *about(struct invocation *call, const char *text, struct error *error)
{
    struct catalog *catalog = call->project.catalog;
    if (!catalog_has_recipe(catalog, text) && strings_have(catalog_variant_names(catalog), text))
        return about_variant(call, text, error);
    struct spec spec;
    if (!spec_parse(call->arena, text, &spec, error))
        return NULL;
    const struct recipe *recipe = catalog_recipe(catalog, spec.name, (struct origin){0}, error);
    if (!recipe || !recipe_check_features(recipe, &spec, (struct origin){0}, error))
        return NULL;
    struct identity identity = spec_identity(&spec);
    spec.range = range_intersect(call->arena, spec.range, identity_series(call->arena, &identity));
    if (!recipe->installed && !recipe_has_release_in(recipe, spec.range)) {
        error_set(error, ERROR_INPUT, "%s has no release %s; `hpcbuild info %s` shows them all",
                  spec.name, spec.slot ? range_text(call->arena, spec.range) : spec.range_text,
                  spec.name);
        return NULL;
    }
    return describe_recipe(call->arena, recipe, spec.range);
}

static bool run(struct invocation *call, struct error *error)
{
    strings words = call->options.words;
    if (words.count > 1 || (!words.count && !call->options.project.variant))
        return error_set(error, ERROR_INPUT, "info takes one name: hpcbuild info NAME");
    if (!invocation_open_project(call, error))
        return false;
    json_auto_t *report = words.count ? about(call, words.items[0], error)
                                      : about_variant(call, call->options.project.variant, error);
    if (!report)
        return false;
    if (call->options.json)
        invocation_print_json(call, json_incref(report));
    else
        print_report(report);
    return true;
}

const struct command command_info = {
    .name = "info",
    .arguments = "NAME [RANGE]",
    .summary = "show a package's releases, features and constraints, or a variant",
    .details = "A RANGE leaves out what concerns other releases. A release is \"built\" if it is\n"
               "known to build; the others only resolve, and have not been tried.",
    .option_groups = OPTIONS_CATALOG | OPTIONS_JSON,
    .run = run,
};
