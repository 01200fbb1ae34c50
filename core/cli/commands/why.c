#include "inspect/why.h"
#include "cli/command.h"
#include "util/json.h"

#include <stdio.h>
#include <string.h>

static void print_json(struct invocation *call, const char *name, reason_groups groups)
{
    json_t *list = json_array();
    FOR_EACH (group, groups) {
        json_t *reasons = json_array();
        FOR_EACH (reason, group->reasons)
            json_array_append_new(
                reasons,
                json_pack("{ss ss? ss?}", "claim", reason->claim, "origin",
                          reason->origin.file ? origin_text(call->arena, reason->origin) : NULL,
                          "because", reason->because));
        json_array_append_new(list, json_pack("{ss ss so}", "kind", group->kind, "title",
                                              group->title, "reasons", reasons));
    }
    invocation_print_json(call, json_pack("{ss so}", "name", name, "groups", list));
}

static void print_group(struct arena *arena, const struct reason_group *group)
{
    size_t column = 0;
    FOR_EACH (reason, group->reasons)
        column = strlen(reason->claim) > column ? strlen(reason->claim) : column;
    puts(group->title);
    FOR_EACH (reason, group->reasons) {
        strings cells = {0};
        if (reason->origin.file)
            PUSH(arena, cells, origin_text(arena, reason->origin));
        if (reason->because)
            PUSH(arena, cells, reason->because);
        printf("  %-*s%s\n", cells.count ? (int)column + 2 : 0, reason->claim,
               strings_join(arena, cells, "  "));
    }
}

static bool refuse(struct invocation *call, const struct graph *graph, const char *name,
                   struct error *error)
{
    if (catalog_has_recipe(call->project.catalog, name))
        return error_set(error, ERROR_FAILED, "%s is not in this stack: nothing in it needs %s",
                         name, name);
    strings known = {0};
    FOR_EACH (node, graph->nodes) {
        PUSH(call->arena, known, (*node)->id);
        FOR_EACH (feature, (*node)->features)
            PUSH(call->arena, known, feature->name);
    }
    const char *hint = text_did_you_mean(call->arena, name, known);
    return error_set(error, ERROR_INPUT, "this stack has no package or feature '%s'%s", name,
                     *hint ? hint : "; `hpcbuild resolve` shows what it has");
}

static bool run(struct invocation *call, struct error *error)
{
    strings words = call->options.words;
    bool feature_only = words.count && *words.items[0] == '+';
    if (feature_only)
        words.items[0]++;
    struct graph graph;
    call->options.request.gcc_from_lock = true;
    const char *name = invocation_resolve_named(call, "why", &graph, error);
    if (!name)
        return false;
    reason_groups groups = {0};
    AUTO_ERROR struct error absent = {0};
    node_list nodes =
        feature_only ? (node_list){0} : stack_nodes(call->arena, &graph, name, &absent);
    FOR_EACH (node, nodes)
        reasons_for_package(call->arena, &graph, *node, &groups);
    reasons_for_feature(call->arena, &graph, name, &groups);
    if (!groups.count)
        return refuse(call, &graph, name, error);
    if (call->options.json)
        print_json(call, name, groups);
    else
        FOR_EACH (group, groups)
            print_group(call->arena, group);
    return true;
}

const struct command command_why = {
    .name = "why",
    .arguments = "NAME [SPEC...]",
    .summary = "tell what brings in a package or feature, and explain its version and ranges",
    .details = "NAME is a package or a feature; +NAME is only ever a feature. For example:\n"
               "  hpcbuild why pmix --variant ofed4\n"
               "  hpcbuild why +cuda 'openmpi +cuda'",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_JSON,
    .run = run,
};
