#include "package/build_rules.h"

#include "fetch/url.h"
#include "model/edge_range.h"
#include "model/placeholder.h"
#include "package/compiler_relations.h"
#include "package/file_owners.h"
#include "package/package.h"
#include "plan/needs.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

static strings opened_names(struct arena *arena, const struct graph *graph, const struct node *node)
{
    strings names = {0};
    FOR_EACH (dependent, graph->nodes)
        FOR_EACH (edge, (*dependent)->edges)
            FOR_EACH (rule, edge->rules)
                if (edge->node == node && (*rule)->opens)
                    strings_add_once(arena, &names, path_name((*rule)->opens));
    strings_sort(&names);
    return names;
}

static strings stack_prefixes(struct arena *arena, const struct node *node)
{
    strings prefixes = {0};
    node_list nodes = node_closure(arena, node);
    PUSH(arena, nodes, (struct node *)node);
    FOR_EACH (each, nodes) {
        const char *prefix = (*each)->layout.prefix;
        if (prefix && !text_equal(prefix, SYSTEM_PREFIX))
            PUSH(arena, prefixes, prefix);
    }
    strings_drop_repeats(&prefixes);
    return prefixes;
}

static void add_libraries(struct arena *arena, const struct plan *plan, const struct node *node,
                          struct build_rules *rules)
{
    node_list libraries = node_libraries(arena, node);
    FOR_EACH (each, libraries) {
        const struct node *library = *each;
        struct library_provider provider = {.rpm_name = library->rpm_name,
                                            .external = library->external != NULL};
        if (library->external)
            provider.host_paths = library->external->files;
        else
            PUSH(arena, provider.host_paths, plan->builds[node_as_compiled(library)->index]->tree);
        if (!library->external && !library->layout.implicit)
            provider.pkgconfig = path_join(arena, library->layout.lib, "pkgconfig");
        PUSH(arena, rules->libraries, provider);
    }
}

// A feature that is off by default, in a package that uses drivers, may open one of them.
static bool may_open_driver(const struct node *node, const struct subpackage_rule *rule,
                            strings drivers)
{
    if (!rule->feature || !drivers.count)
        return false;
    return !recipe_feature(node->recipe, rule->feature, node->version, node->target)->default_on;
}

// Within one file, declarations of a subpackage add up. An amendment replaces them all.
static bool is_amended(const struct node *node, const struct subpackage_rule *rule)
{
    FOR_EACH (later, node->recipe->subpackages)
        if (later > rule && text_equal(later->name, rule->name) &&
            !text_equal(later->origin.file, rule->origin.file) && node_matches(node, &later->when))
            return true;
    return false;
}

static void add_subpackages(struct arena *arena, const struct node *node, struct build_rules *rules)
{
    // If the RPM takes a distribution's name, nodes may have that distribution's subpackages.
    bool takes_system_name = text_equal(node->setting->name, node->rpm_name);
    if (takes_system_name)
        STRINGS_ADD(arena, &rules->obsolete_if_absent, SUFFIX_DEVEL, SUFFIX_SYSTEM);
    if (rules->obsoletes.count)
        PUSH(arena, rules->declared_subpackages, SUFFIX_DEVEL);
    FOR_EACH (declared, node->recipe->subpackages) {
        bool retired = !declared->files.count;
        if (rules->obsoletes.count)
            strings_add_once(arena, &rules->declared_subpackages, declared->name);
        if (rules->provides.count && retired)
            strings_add_once(arena, &rules->retired_subpackages, declared->name);
        if (retired || takes_system_name)
            strings_add_once(arena, &rules->obsolete_if_absent, declared->name);
        if (!node_matches(node, &declared->when) || is_amended(node, declared))
            continue;
        struct subpackage_rule rule = *declared;
        if (rule.recommend == RECOMMEND_IF_HARMLESS && may_open_driver(node, &rule, rules->drivers))
            rule.recommend = RECOMMEND_NEVER;
        PUSH(arena, rules->subpackages, rule);
    }
}

// An account, folder, configuration file or service that is declared again replaces the earlier
// one.
static void add_or_replace(struct arena *arena, struct system_file file, const char *name,
                           struct build_rules *rules)
{
    file.names = (strings){0};
    PUSH(arena, file.names, name);
    FOR_EACH (earlier, rules->system_files) {
        if (earlier->kind == file.kind && text_equal(earlier->names.items[0], name)) {
            *earlier = file;
            return;
        }
    }
    PUSH(arena, rules->system_files, file);
}

static bool expand_each(struct arena *arena, const struct node *node, struct origin origin,
                        strings *texts, struct error *error)
{
    UNSHARE(arena, *texts);
    FOR_EACH (text, *texts)
        if (!(*text = placeholders_expand(arena, node, *text, origin, error)))
            return false;
    return true;
}

static bool add_module_settings(struct arena *arena, const struct node *node,
                                const struct system_file *declared, struct build_rules *rules,
                                struct error *error)
{
    struct system_file file = *declared;
    if (!expand_each(arena, node, file.origin, &file.names, error) ||
        !expand_each(arena, node, file.origin, &file.prepends, error))
        return false;
    PUSH(arena, rules->system_files, file);
    return true;
}

// Within one file, scriptlets of one phase and subpackage add up. An amendment replaces them all.
static bool is_scriptlet_amended(const struct node *node, const struct system_file *scriptlet)
{
    FOR_EACH (later, node->recipe->system_files)
        if (later > scriptlet && later->kind == SYSTEM_FILE_SCRIPTLET &&
            text_equal(later->names.items[0], scriptlet->names.items[0]) &&
            text_equal(later->subpackage, scriptlet->subpackage) &&
            !text_equal(later->origin.file, scriptlet->origin.file) &&
            node_matches(node, &later->when))
            return true;
    return false;
}

static bool add_scriptlet(struct arena *arena, const struct node *node,
                          struct system_file scriptlet, struct build_rules *rules,
                          struct error *error)
{
    scriptlet.script = placeholders_expand(arena, node, scriptlet.script, scriptlet.origin, error);
    PUSH(arena, rules->system_files, scriptlet);
    return scriptlet.script;
}

static bool add_system_files(struct arena *arena, const struct node *node,
                             struct build_rules *rules, struct error *error)
{
    FOR_EACH (file, node->recipe->system_files) {
        if (!node_matches(node, &file->when))
            continue;
        if (file->kind == SYSTEM_FILE_CONFIG && file->mode && strtoul(file->mode, NULL, 8) > 01777)
            return origin_error(error, file->origin,
                                "mode %s would make %s setuid or setgid, which only `file` can "
                                "say; give a mode of three digits",
                                file->mode, strings_join(arena, file->names, ", "));
        switch (file->kind) {
        case SYSTEM_FILE_MODULE:
            if (!add_module_settings(arena, node, file, rules, error))
                return false;
            break;
        case SYSTEM_FILE_ACCOUNT:
        case SYSTEM_FILE_FOLDER:
        case SYSTEM_FILE_CONFIG:
        case SYSTEM_FILE_SERVICE:
            FOR_EACH (name, file->names)
                add_or_replace(arena, *file, *name, rules);
            break;
        case SYSTEM_FILE_SCRIPTLET:
            if (!is_scriptlet_amended(node, file) &&
                !add_scriptlet(arena, node, *file, rules, error))
                return false;
            break;
        default:
            PUSH(arena, rules->system_files, *file);
        }
    }
    return true;
}

static const char *archive_name(struct arena *arena, const struct build *build)
{
    const struct source *source = build->source.source;
    if (source->kind == SOURCE_GIT || build->source.folder)
        return NULL;
    const char *name = source->kind == SOURCE_APT ? "" : url_file_name(arena, source->location);
    // Any name will do, since tar knows the compression by the contents.
    return text_is_word(name, "._+-") && strchr(name, '.')
               ? name
               : text_format(arena, "%s-source.tar", build->node->recipe->name);
}

static void add_build_requires(struct arena *arena, const struct build *build,
                               struct build_rules *rules)
{
    strings packages = needs_packages(arena, build->system, build->node->target);
    FOR_EACH (name, packages)
        if (text_is_word(*name, "._+-()"))
            PUSH(arena, rules->build_requires, {.name = *name});
    const struct compiler *compiler = build->node->compiler;
    if (compiler->prefix)
        PUSH(arena, rules->external_needs,
             text_format(arena, "the compiler in %s", compiler->prefix));
    FOR_EACH (edge, build->node->edges) {
        const struct node *node = edge->node;
        if (node->external)
            PUSH(arena, rules->external_needs,
                 text_format(arena, "%s %s", node->id, node->version));
        else
            PUSH(arena, rules->build_requires,
                 {.name = text_format(arena, "%s-" SUFFIX_DEVEL, node->rpm_name),
                  .range = edge_range(arena, build->node, edge),
                  .epoch = node->epoch});
    }
}

// Users need to know the compiler only if their own programs must fit it.
static const char *module_compiler(struct arena *arena, const struct node *node)
{
    const struct compiler *compiler = node->compiler;
    bool matters = node_uses_fortran(node) || node->recipe->compiler_bound || compiler->name;
    return matters && node->module.name ? compiler_text(arena, compiler) : NULL;
}

bool build_rules_gather(struct arena *arena, const struct plan *plan, const struct build *build,
                        struct build_rules *rules, struct error *error)
{
    const struct node *node = build->node;
    *rules = (struct build_rules){
        .recipe_name = node->recipe->name,
        .layout = node->layout,
        .libdir = node_libdir(node),
        .drivers = node_drivers(arena, node),
        .compiler = compiler_rules_gather(arena, plan, node),
        .opened = opened_names(arena, plan->graph, node),
        .stack_prefixes = stack_prefixes(arena, node),
        .replaces_system = node->replaces_system,
        .module = node->module,
        .module_compiler = module_compiler(arena, node),
        .noarch = node->recipe->noarch,
        .uid = node->setting->uid,
        .restart = node->setting->restart,
        .archive_name = archive_name(arena, build),
    };
    if (node->replaces_system) {
        rules->provides = node->setting->provides;
        rules->obsoletes = node->setting->obsoletes;
    }
    add_libraries(arena, plan, node, rules);
    add_subpackages(arena, node, rules);
    add_build_requires(arena, build, rules);
    FOR_EACH (rule, node->recipe->file_rules)
        if (node_matches(node, &rule->when))
            PUSH(arena, rules->file_rules, *rule);
    return add_system_files(arena, node, rules, error) &&
           file_owners_gather(arena, node, rules, error);
}
