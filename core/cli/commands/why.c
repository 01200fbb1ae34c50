#include "cli/command.h"
#include "cli/reasons.h"
#include "util/json.h"

#include <stdio.h>
#include <string.h>

static void print_json(struct session *session, const char *name, reason_groups groups)
{
    json_t *list = json_array();
    FOR_EACH (group, groups) {
        json_t *reasons = json_array();
        FOR_EACH (reason, group->reasons)
            json_array_append_new(
                reasons,
                json_pack("{ss ss? ss?}", "claim", reason->claim, "origin",
                          reason->origin.file ? origin_text(session->arena, reason->origin) : NULL,
                          "because", reason->because));
        json_array_append_new(list, json_pack("{ss ss so}", "kind", group->kind, "title",
                                              group->title, "reasons", reasons));
    }
    session_print_json(session, json_pack("{ss so}", "name", name, "groups", list));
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

static bool refuse(struct session *session, const char *name, struct error *error)
{
    if (catalog_has_recipe(session->catalog, name))
        return error_set(error, ERROR_FAILED, "%s is not in this stack: nothing in it needs %s",
                         name, name);
    strings known = {0};
    FOR_EACH (node, session->graph.nodes) {
        PUSH(session->arena, known, (*node)->id);
        FOR_EACH (feature, (*node)->features)
            PUSH(session->arena, known, feature->name);
    }
    const char *hint = text_did_you_mean(session->arena, name, known);
    return error_set(error, ERROR_INPUT, "this stack has no package or feature '%s'%s", name,
                     *hint ? hint : "; `hpcbuild resolve` shows what it has");
}

static bool run(struct session *session, struct error *error)
{
    const char *word = session_take_name(session, "why", error);
    struct spec spec;
    if (!word || !spec_parse(session->arena, word + (*word == '+'), &spec, error))
        return false;
    strings specs = {0};
    strings_add_all(session->arena, &specs, session->options.words);
    if (*spec.range_text || spec.features.count || (!specs.count && !session->options.variant))
        PUSH(session->arena, specs, word + (*word == '+'));
    if (!session_resolve(session, specs, error))
        return false;
    reason_groups groups = {0};
    const struct node *node = *word == '+' ? NULL : graph_find(&session->graph, spec.name);
    if (node)
        reasons_for_package(session->arena, &session->graph, node, &groups);
    reasons_for_feature(session->arena, &session->graph, spec.name, &groups);
    if (!groups.count)
        return refuse(session, spec.name, error);
    if (session->options.json)
        print_json(session, spec.name, groups);
    else
        FOR_EACH (group, groups)
            print_group(session->arena, group);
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
