// Each function here turns one struct into JSON, field by field.
#include "package/package_inputs.h"

#include "util/hash.h"
#include "util/json.h"

// Raise this number when the same inputs come to give other RPMs, even for a few packages only. A
// key is made before the build, so it cannot depend on which files a package has.
enum { PACKAGING_RULES = 8 };

// A field that is not used stays out of the JSON, so that a new field changes no older key.
static void set_if_true(json_t *object, const char *key, bool value)
{
    if (value)
        json_object_set_new(object, key, json_true());
}

static json_t *features_json(settings features)
{
    json_t *object = json_object();
    FOR_EACH (feature, features)
        json_object_set_new(object, feature->name, json_boolean(feature->on));
    return object;
}

static json_t *relations_json(struct arena *arena, relation_list relations)
{
    json_t *array = json_array();
    FOR_EACH (relation, relations) {
        json_t *object = json_pack("{ss si}", "name", relation->name, "epoch", relation->epoch);
        json_set_text(object, "comparison", relation->comparison);
        json_set_text(object, "version", relation->version);
        json_set_text(object, "or_else", relation->or_else);
        json_set_text(object, "only_with", relation->only_with);
        if (relation->range.count)
            json_set_text(object, "range", range_text(arena, relation->range));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *requirement_json(struct arena *arena, const struct requirement *requirement)
{
    const struct node *provider = requirement->edge->node;
    json_t *rules = json_array();
    FOR_EACH (each, requirement->edge->rules) {
        const struct rule *rule = *each;
        json_array_append_new(rules, json_pack("{ss so so so}", "kind", edge_kind_name(rule->kind),
                                               "from", json_strings(rule->from), "features",
                                               features_json(rule->spec.features), "when",
                                               features_json(rule->when.features)));
        // What the package opens in its base decides which of the base's files it requires.
        if (provider->in_base && rule->opens)
            json_array_append_new(rules, json_string(rule->opens));
    }
    return json_pack("{ss si sb ss so}", "name", provider->rpm_name, "epoch", provider->epoch,
                     "external", provider->external != NULL, "range",
                     range_text(arena, requirement->range), "rules", rules);
}

static json_t *library_json(const struct library_provider *library)
{
    json_t *object = json_pack("{sb}", "external", library->external);
    json_set_text(object, "name", library->rpm_name);
    json_set_text(object, "pkgconfig", library->pkgconfig);
    return object;
}

static json_t *subpackage_json(const struct subpackage_rule *rule)
{
    json_t *object =
        json_pack("{ss so so si}", "name", rule->name, "files", json_strings(rule->files), "needs",
                  json_strings(rule->needs), "recommend", (int)rule->recommend);
    json_set_text(object, "summary", rule->summary);
    json_set_text(object, "feature", rule->feature);
    json_set_text(object, "description", rule->description);
    json_set_text(object, "license", rule->license);
    set_if_true(object, "noarch", rule->noarch);
    return object;
}

static json_t *system_file_json(const struct system_file *file)
{
    json_t *object =
        json_pack("{si so}", "kind", (int)file->kind, "names", json_strings(file->names));
    json_set_text(object, "place", file->place);
    json_set_text(object, "owner", file->owner);
    json_set_text(object, "mode", file->mode);
    json_set_text(object, "subpackage", file->subpackage);
    json_set_text(object, "group", file->group);
    json_set_text(object, "script", file->script);
    if (file->prepends.count)
        json_object_set_new(object, "prepends", json_strings(file->prepends));
    return object;
}

static json_t *file_rule_json(const struct file_rule *rule)
{
    json_t *object = json_pack("{ss si}", "pattern", rule->pattern, "config", (int)rule->config);
    json_set_text(object, "owner", rule->owner);
    json_set_text(object, "group", rule->group);
    json_set_text(object, "mode", rule->mode);
    set_if_true(object, "ghost", rule->ghost);
    set_if_true(object, "omit", rule->omit);
    set_if_true(object, "folder", rule->folder);
    return object;
}

static json_t *owner_json(const struct file_owner *owner)
{
    json_t *object = json_pack("{ss sb si ss}", "name", owner->name, "is_user", owner->is_user,
                               "uid", owner->uid, "comment", owner->comment);
    json_set_text(object, "home", owner->home);
    return object;
}

static void set_strings(json_t *object, const char *key, strings list)
{
    json_object_set_new(object, key, json_strings(list));
}

static json_t *new_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

static json_t *compiler_json(struct arena *arena, const struct compiler_rules *rules)
{
    json_t *object = json_pack("{sb so}", "has_wrappers", rules->has_wrappers, "programs",
                               relations_json(arena, rules->programs));
    json_set_text(object, "prefix", rules->prefix);
    json_set_text(object, "runtime_rpm", rules->runtime_rpm);
    return object;
}

static void set_module(json_t *object, const struct build_rules *rules)
{
    const struct module *module = &rules->module;
    json_set_text(object, "module", module->name);
    if (!text_equal(module->folder, USUAL_MODULE_ROOT))
        json_set_text(object, "module_folder", module->folder);
    json_set_text(object, "module_family", module->family);
    json_set_text(object, "module_parent", module->parent);
    json_set_text(object, "module_reveals", module->reveals);
    json_set_text(object, "module_loads", module->loads);
    json_set_text(object, "module_compiler", rules->module_compiler);
}

static json_t *rules_json(struct arena *arena, const struct build_rules *rules)
{
    json_t *object = json_pack("{sb si sb}", "replaces_system", rules->replaces_system, "uid",
                               rules->uid, "restart", rules->restart);
    json_set_text(object, "recipe_name", rules->recipe_name);
    json_set_text(object, "prefix", rules->layout.prefix);
    json_set_text(object, "libdir", rules->libdir);
    set_module(object, rules);
    json_set_text(object, "archive_name", rules->archive_name);
    set_strings(object, "drivers", rules->drivers);
    set_strings(object, "opened", rules->opened);
    set_strings(object, "stack_prefixes", rules->stack_prefixes);
    set_strings(object, "obsolete_if_absent", rules->obsolete_if_absent);
    set_strings(object, "provides", rules->provides);
    set_strings(object, "obsoletes", rules->obsoletes);
    set_strings(object, "declared_subpackages", rules->declared_subpackages);
    set_strings(object, "retired_subpackages", rules->retired_subpackages);
    set_strings(object, "external_needs", rules->external_needs);
    json_object_set_new(object, "build_requires", relations_json(arena, rules->build_requires));
    if (rules->compiler.prefix || rules->compiler.programs.count)
        json_object_set_new(object, "compiler", compiler_json(arena, &rules->compiler));
    json_t *libraries = new_array(object, "libraries");
    FOR_EACH (library, rules->libraries)
        json_array_append_new(libraries, library_json(library));
    json_t *subpackages = new_array(object, "subpackages");
    FOR_EACH (rule, rules->subpackages)
        json_array_append_new(subpackages, subpackage_json(rule));
    json_t *system_files = new_array(object, "system_files");
    FOR_EACH (file, rules->system_files)
        json_array_append_new(system_files, system_file_json(file));
    set_if_true(object, "noarch", rules->noarch);
    if (!rules->file_rules.count)
        return object;
    json_t *file_rules = new_array(object, "file_rules"), *owners = new_array(object, "owners");
    FOR_EACH (rule, rules->file_rules)
        json_array_append_new(file_rules, file_rule_json(rule));
    FOR_EACH (owner, rules->owners)
        json_array_append_new(owners, owner_json(owner));
    return object;
}

static json_t *source_package_json(struct arena *arena, const struct source_package *source)
{
    json_t *object = json_pack("{sI si sb}", "date", (json_int_t)source->date, "epoch",
                               source->epoch, "has_modules", source->has_modules);
    json_set_text(object, "name", source->name);
    json_set_text(object, "version", source->version);
    json_set_text(object, "summary", source->summary);
    json_set_text(object, "description", source->description);
    json_set_text(object, "license", source->license);
    json_set_text(object, "homepage", source->homepage);
    json_set_text(object, "vendor", source->vendor);
    json_set_text(object, "dist", source->dist);
    json_set_text(object, "arch", source->arch);
    set_strings(object, "features", source->features);
    set_strings(object, "provides", source->provides);
    set_strings(object, "requires", source->requires);
    json_object_set_new(object, "conflicts", relations_json(arena, source->conflicts));
    json_object_set_new(object, "members", relations_json(arena, source->member_ranges));
    json_t *requirements = new_array(object, "requirements");
    FOR_EACH (requirement, source->requirements)
        json_array_append_new(requirements, requirement_json(arena, requirement));
    // A build only leaves these files out, so their text does not concern it.
    json_t *files = json_section(object, "settings");
    FOR_EACH (file, source->settings)
        json_set_text(files, file->path, source->build ? "" : file->text);
    if (source->kind == PACKAGE_NETWORK_CONFIG) {
        json_t *keys = json_section(object, "settings_keys");
        FOR_EACH (file, source->settings)
            set_strings(keys, file->path, file->keys);
        json_t *builds = json_section(object, "settings_builds");
        FOR_EACH (build, source->settings_builds)
            json_set_text(builds, (*build)->node->id, (*build)->key);
    }
    json_set_text(object, "module_root", source->module_root);
    FOR_EACH (file, source->compiler_modules)
        json_set_text(json_section(object, "compiler_modules"), file->path, file->text);
    if (source->build) {
        json_set_text(object, "build", source->build->key);
        json_object_set_new(object, "rules", rules_json(arena, &source->rules));
    }
    return object;
}

void source_package_set_key(struct arena *arena, struct source_package *source_package,
                            strings tools)
{
    json_auto_t *inputs = source_package_json(arena, source_package);
    json_object_set_new(inputs, "packaging_rules", json_integer(PACKAGING_RULES));
    set_strings(inputs, "tools", tools);
    source_package->inputs = json_canonical(arena, inputs);
    source_package->key = text_slice(arena, hash_text(arena, source_package->inputs), 8);
}

const char *source_package_release(struct arena *arena, const struct source_package *source_package,
                                   const struct target *target)
{
    return text_format(arena, "%d.h%s.%s", source_package->number, source_package->key,
                       target->dist);
}
