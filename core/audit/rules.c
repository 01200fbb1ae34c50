#include "audit/rules.h"

#include "elf/generations.h"
#include "plan/needs.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/path.h"

#include <string.h>

// Raise this when a check becomes stricter, so that stored builds are audited again.
enum { AUDIT_REVISION = 2 };

static void add_allowances(struct arena *arena, const struct node *node, struct audit_rules *rules)
{
    FOR_EACH (waiver, node->recipe->waivers)
        if (node_matches(node, &waiver->when))
            PUSH(arena, rules->of[RULE_WAIVER],
                 {.name = waiver->finding, .files = waiver->files, .names = waiver->names});
    FOR_EACH (plugins, node->recipe->plugins) {
        if (!node_matches(node, &plugins->when))
            continue;
        PUSH(arena, rules->of[RULE_PLUGINS],
             {.files = plugins->files, .names = plugins->hosts, .origin = plugins->origin});
        PUSH(arena, rules->of[RULE_OPTIONAL], {.files = plugins->files});
    }
    FOR_EACH (subpackage, node->recipe->subpackages)
        if (node_matches(node, &subpackage->when) &&
            (!subpackage->feature || settings_on(node->features, subpackage->feature)))
            PUSH(arena, rules->of[RULE_OPTIONAL], {.files = subpackage->files});
    PUSH(arena, rules->of[RULE_DRIVERS], {.names = node_drivers(arena, node)});
}

static void add_tests(struct arena *arena, const struct node *node, struct audit_rules *rules)
{
    FOR_EACH (setting, node->features) {
        const struct feature *feature =
            recipe_feature(node->recipe, setting->name, node->version, node->target);
        PUSH(arena, rules->of[RULE_FEATURE],
             {.name = feature->name,
              .on = setting->on,
              .files = feature->proof,
              .text = feature->proof_command,
              .origin = feature->origin});
    }
    FOR_EACH (test, node->recipe->smoke_tests)
        if (node_matches(node, &test->when))
            PUSH(arena, rules->of[RULE_SMOKE_TEST], {.text = test->script, .origin = test->origin});
}

static void add_edges(struct arena *arena, const struct node *node, struct audit_rules *rules)
{
    strings dependencies = {0};
    FOR_EACH (edge, node->edges) {
        PUSH(arena, dependencies, edge->node->id);
        FOR_EACH (depends, edge->rules)
            if ((*depends)->kind == EDGE_DLOPEN && (*depends)->opens)
                PUSH(arena, rules->of[RULE_DLOPEN],
                     {.name = edge->node->id,
                      .on = edge->each,
                      .text = (*depends)->opens,
                      .files = (*depends)->from,
                      .origin = (*depends)->origin});
    }
    PUSH(arena, rules->of[RULE_DEPENDENCIES], {.names = dependencies});
}

// A declared compiler may use the system's Fortran library, as a distribution's other gccs do.
static void add_fortran_need(struct arena *arena, const struct plan *plan, const struct node *node,
                             need_list *needs)
{
    if (node->compiler->name && node_uses_fortran(node))
        needs_add(arena, needs, plan->root, FORTRAN_NEED);
}

static void add_libraries(struct arena *arena, const struct plan *plan, const struct node *node,
                          struct audit_rules *rules)
{
    strings ids = {0}, sonames = {0};
    need_list needs = needs_of_node(arena, plan->root, node, NULL);
    add_fortran_need(arena, plan, node, &needs);
    node_list libraries = node_libraries(arena, node);
    FOR_EACH (library, libraries) {
        PUSH(arena, ids, (*library)->id);
        needs_add_beyond_base(arena, &needs, plan->root, *library);
        add_fortran_need(arena, plan, *library, &needs);
    }
    FOR_EACH (need, needs)
        strings_add_all(arena, &sonames, (*need)->libraries);
    strings_drop_repeats(&sonames);
    PUSH(arena, rules->of[RULE_LIBRARIES], {.names = ids});
    PUSH(arena, rules->of[RULE_SYSTEM], {.names = sonames});
}

// Adds the dependencies that nodes will have, so that a change in them causes a new audit. The
// build's key covers only what the package was compiled against, and with build_against nodes have
// a newer build. An external's stated version can also change while its files do not. `doctor` must
// then check the external again before the package is published.
static void add_run_time_copies(struct arena *arena, const struct plan *plan,
                                const struct node *node, struct audit_rules *rules)
{
    node_list closure = node_closure(arena, node);
    FOR_EACH (each, closure) {
        const struct node *dependency = *each;
        if (dependency->built_against)
            PUSH(arena, rules->of[RULE_RUN_TIME_COPY],
                 {.name = dependency->id, .text = plan->builds[dependency->index]->key});
        if (dependency->external)
            PUSH(arena, rules->of[RULE_RUN_TIME_COPY],
                 {.name = dependency->id, .text = dependency->external->version});
    }
}

static void add_compilers(struct arena *arena, const struct node *node, struct audit_rules *rules)
{
    const struct compiler *own = node->compiler;
    if (own->prefix)
        PUSH(arena, rules->of[RULE_COMPILER],
             {.name = own->prefix, .names = own->runtime_folders, .on = true});
    node_list closure = node_closure(arena, node);
    FOR_EACH (dependency, closure) {
        const char *prefix = (*dependency)->compiler->prefix;
        if (prefix && !text_equal(prefix, own->prefix))
            PUSH(arena, rules->of[RULE_COMPILER], {.name = prefix});
    }
}

// Adds patterns for every generation of a library, wherever its soname carries the version.
static void add_generations(struct arena *arena, strings *patterns, const char *link_name)
{
    const char *stem = library_stem(arena, link_name);
    STRINGS_ADD(arena, patterns, text_format(arena, "%s.so*", stem),
                text_format(arena, "%s-[0-9]*.[0-9]*.so*", stem));
}

// Patterns for the sonames that a `without` of this name rules out.
static strings excluded_sonames(struct arena *arena, const struct plan *plan, const char *name)
{
    strings patterns = {0};
    add_generations(arena, &patterns,
                    text_format(arena, "%s%s.so", text_starts(name, "lib") ? "" : "lib", name));
    FOR_EACH (recipe, plan->excluded) {
        if (!text_equal((*recipe)->name, name) || !(*recipe)->installed)
            continue;
        FOR_EACH (library, (*recipe)->installed->libraries)
            add_generations(arena, &patterns, *library);
        FOR_EACH (stub, (*recipe)->installed->stubs)
            add_generations(arena, &patterns, *stub);
    }
    FOR_EACH (provided, plan->root->provides)
        if (text_equal(provided->name, name))
            strings_add_all(arena, &patterns, provided->libraries);
    FOR_EACH (node, plan->graph->nodes)
        FOR_EACH (need, (*node)->recipe->system)
            if (text_equal(need->name, name))
                strings_add_all(arena, &patterns, need->libraries);
    return patterns;
}

struct audit_rules audit_rules_gather(struct arena *arena, const struct plan *plan,
                                      const struct node *node)
{
    struct audit_rules rules = {0};
    add_allowances(arena, node, &rules);
    add_tests(arena, node, &rules);
    add_edges(arena, node, &rules);
    add_libraries(arena, plan, node, &rules);
    add_run_time_copies(arena, plan, node, &rules);
    add_compilers(arena, node, &rules);
    const char *cpu = plan->graph->request->cpu;
    if (text_equal(node->target->arch, "x86_64"))
        PUSH(arena, rules.of[RULE_CPU], {.name = cpu ? cpu : "x86-64"});
    FOR_EACH (without, plan->graph->request->without)
        PUSH(arena, rules.of[RULE_EXCLUSION],
             {.name = without->spec.name,
              .names = excluded_sonames(arena, plan, without->spec.name),
              .origin = without->origin});
    return rules;
}

const char *audit_rules_hash(struct arena *arena, const struct audit_rules *rules)
{
    json_auto_t *all = json_pack("[i]", AUDIT_REVISION);
    for (int kind = 0; kind < AUDIT_RULE_KINDS; kind++)
        FOR_EACH (rule, rules->of[kind])
            json_array_append_new(all, json_pack("[i s? s? o o b]", kind, rule->name, rule->text,
                                                 json_strings(rule->files),
                                                 json_strings(rule->names), rule->on));
    return hash_text(arena, json_canonical(arena, all));
}

bool audit_rules_match(const struct audit_rules *rules, enum audit_rule_kind kind, const char *name)
{
    FOR_EACH (rule, rules->of[kind])
        if (path_matches_any(rule->names, name))
            return true;
    return false;
}

bool audit_rules_have_node(const struct audit_rules *rules, enum audit_rule_kind kind,
                           const char *id)
{
    FOR_EACH (rule, rules->of[kind])
        if (strings_have(rule->names, id))
            return true;
    return false;
}
