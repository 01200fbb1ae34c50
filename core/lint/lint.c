// Lints one recipe or variant. The checks that need no resolving are here.
#include "lint/lint.h"

#include "lint/checks.h"
#include "util/path.h"

static void check_range(struct lint *lint, const struct recipe *recipe, const struct spec *spec,
                        struct origin origin)
{
    size_t count = recipe->releases.count;
    if (count && !recipe_has_release_in(recipe, spec->range))
        lint_report(lint, "empty-range", origin, "'%s' matches no release of %s, which has %s%s%s",
                    spec->range_text, recipe->name, recipe->releases.items[count - 1].version,
                    count > 1 ? " to " : "", count > 1 ? recipe->releases.items[0].version : "");
}

// If `may_be_external`, the range may be about a vendor's version, so it need not match any
// release.
static void check_spec(struct lint *lint, const struct spec *spec, struct origin origin,
                       bool may_be_external)
{
    const struct recipe *recipe = lint_load(lint, spec->name, origin);
    if (!recipe)
        return;
    AUTO_ERROR struct error error = {0};
    if (!recipe_check_features(recipe, spec, origin, &error))
        lint_report_error(lint, "unknown-feature", &error);
    if (!may_be_external || !recipe->installed)
        check_range(lint, recipe, spec, origin);
}

static void check_conditions(struct lint *lint, const struct recipe *recipe)
{
    FOR_EACH (condition, recipe->conditions)
        if (!recipe->installed && !condition->beyond_releases)
            check_range(lint, recipe, &condition->when, condition->origin);
    FOR_EACH (patch, recipe->patches)
        check_range(lint, recipe, &patch->when, patch->origin);
    FOR_EACH (flags, recipe->flags)
        check_range(lint, recipe, &flags->when, flags->origin);
}

static void check_files(struct lint *lint, const struct recipe *recipe)
{
    FOR_EACH (patch, recipe->patches)
        if (!path_exists(patch->path))
            lint_report(lint, "missing-file", patch->origin, "there is no patch %s", patch->path);
    FOR_EACH (release, recipe->releases)
        FOR_EACH (source, release->sources)
            if (source->kind == SOURCE_PATH && !path_exists(source->location))
                lint_report(lint, "missing-file", release->origin, "there is no source at %s",
                            source->location);
    FOR_EACH (second, recipe->second_sources)
        if (second->source.kind == SOURCE_PATH && !path_exists(second->source.location))
            lint_report(lint, "missing-file", second->origin, "there is no source at %s",
                        second->source.location);
}

static void check_tests(struct lint *lint, const struct recipe *recipe)
{
    FOR_EACH (test, recipe->tests) {
        FOR_EACH (spec, test->needs)
            check_spec(lint, spec, test->origin, true);
        FOR_EACH (file, test->files)
            if (!path_exists(*file))
                lint_report(lint, "missing-file", test->origin, "there is no file %s", *file);
    }
}

static void add_advisory_names(struct lint *lint, const struct recipe *recipe, strings *names)
{
    FOR_EACH (advisory, recipe->advisories)
        PUSH(lint->arena, *names, advisory->name);
}

static void check_fixes(struct lint *lint, const struct recipe *recipe)
{
    strings known = {0};
    add_advisory_names(lint, recipe, &known);
    FOR_EACH (patch, recipe->patches)
        FOR_EACH (name, patch->fixes)
            if (!strings_have(known, *name))
                lint_report(lint, "unknown-advisory", patch->origin, "%s has no advisory '%s'%s",
                            recipe->name, *name, text_did_you_mean(lint->arena, *name, known));
}

// A flavour may bring in any package, so the advisories of every recipe count.
static void check_acceptances(struct lint *lint, const struct request *variant)
{
    if (!variant->accepted.count)
        return;
    strings known = {0}, packages = catalog_recipe_names(lint->catalog);
    FOR_EACH (package, packages) {
        AUTO_ERROR struct error reported_elsewhere = {0};
        const struct recipe *recipe =
            catalog_recipe(lint->catalog, *package, (struct origin){0}, &reported_elsewhere);
        if (recipe)
            add_advisory_names(lint, recipe, &known);
    }
    FOR_EACH (acceptance, variant->accepted)
        if (!strings_have(known, acceptance->advisory))
            lint_report(lint, "unknown-advisory", acceptance->origin,
                        "no recipe has an advisory '%s'%s", acceptance->advisory,
                        text_did_you_mean(lint->arena, acceptance->advisory, known));
}

static bool has_system_file(const struct recipe *recipe, enum system_file_kind kind)
{
    FOR_EACH (file, recipe->system_files)
        if (file->kind == kind)
            return true;
    return false;
}

static void check_package_settings(struct lint *lint, const struct request *variant)
{
    FOR_EACH (setting, variant->packages) {
        const struct recipe *recipe =
            setting->uid || setting->restart
                ? lint_load(lint, id_package(lint->arena, setting->package), setting->origin)
                : NULL;
        if (recipe && setting->uid && !has_system_file(recipe, SYSTEM_FILE_ACCOUNT))
            lint_report(lint, "unused-setting", setting->origin,
                        "uid has no effect, since %s declares no `account`", recipe->name);
        if (recipe && setting->restart && !has_system_file(recipe, SYSTEM_FILE_SERVICE))
            lint_report(lint, "unused-setting", setting->origin,
                        "restart has no effect, since %s declares no `service`", recipe->name);
    }
}

void lint_recipe(struct lint *lint, const char *name)
{
    const struct recipe *recipe = lint_load(lint, name, (struct origin){0});
    if (!recipe)
        return;
    size_t before = lint->problems.count;
    FOR_EACH (rule, recipe->depends)
        check_spec(lint, &rule->spec, rule->origin, rule->because != NULL);
    FOR_EACH (rule, recipe->conflicts)
        check_spec(lint, &rule->spec, rule->origin, true);
    check_cycles(lint, recipe);
    // Resolving a recipe that has a bad rule would only report that fault again for each release.
    if (lint->problems.count == before)
        check_choices(lint, recipe);
    check_conditions(lint, recipe);
    check_files(lint, recipe);
    check_fixes(lint, recipe);
    check_tests(lint, recipe);
}

static void check_specs(struct lint *lint, const struct request *variant, requested_specs specs)
{
    FOR_EACH (requested, specs) {
        bool is_external = false;
        FOR_EACH (external, variant->externals)
            is_external = is_external ||
                          text_equal(id_package(lint->arena, external->name), requested->spec.name);
        check_spec(lint, &requested->spec, requested->origin, is_external);
    }
}

void lint_variant(struct lint *lint, const char *name)
{
    AUTO_ERROR struct error error = {0};
    struct request variant = {.target = lint->target};
    if (!catalog_variant(lint->catalog, name, &variant, &error)) {
        lint->unreadable = true;
        lint_report_error(lint, "unreadable", &error);
        return;
    }
    if (variant.builds_on && !check_base(lint, &variant))
        return;
    size_t before = lint->problems.count;
    lint->visits = (struct map){0}; // the variant may have amended recipes
    strings amended = catalog_amended_names(lint->catalog);
    FOR_EACH (package, amended)
        lint_recipe(lint, *package);
    check_specs(lint, &variant, variant.roots);
    check_specs(lint, &variant, variant.constraints);
    FOR_EACH (external, variant.externals)
        lint_load(lint, id_package(lint->arena, external->name), external->origin);
    if (lint->problems.count == before && variant.roots.count)
        check_stack(lint, &variant);
    check_acceptances(lint, &variant);
    check_package_settings(lint, &variant);
}
