#include "update/outdated.h"
#include "cli/command.h"
#include "cli/display.h"
#include "util/json.h"

#include <stdio.h>

#define ROW "%-24s %-12s %-18s %s%s\n"

static json_t *newer_json(struct newer_release newer)
{
    if (!newer.version)
        return json_null();
    return json_pack("{ss sb}", "version", newer.version, "in_recipe", newer.in_recipe);
}

static void print_json(struct invocation *call, outdated_nodes results)
{
    json_t *packages = json_array();
    FOR_EACH (result, results) {
        json_t *entry = json_pack("{ss ss ss so so sb}", "id", result->node->id, "version",
                                  result->node->version, "series", result->series,
                                  "newest_in_series", newer_json(result->in_series), "newest",
                                  newer_json(result->overall), "asked", result->asked);
        json_set_text(entry, "failure", result->failure);
        json_array_append_new(packages, entry);
    }
    invocation_print_json(call, json_pack("{so}", "packages", packages));
}

static const char *newer_text(struct arena *arena, struct newer_release newer)
{
    return newer.version ? TEXT_CONCAT(arena, newer.version, newer.in_recipe ? "" : " *") : "-";
}

static void print_text(struct invocation *call, outdated_nodes results)
{
    struct arena *arena = call->arena;
    bool needs_bump = false;
    display_close(&call->progress);
    printf(ROW, "package", "in use", "newest of series", "newest", "");
    FOR_EACH (result, results) {
        const char *remark = result->failure
                                 ? "  (upstream did not answer)"
                                 : "  (upstream was not asked: the recipe names no tags)";
        printf(ROW, result->node->id, result->node->version, newer_text(arena, result->in_series),
               newer_text(arena, result->overall), result->asked ? "" : remark);
        needs_bump |= (result->in_series.version && !result->in_series.in_recipe) ||
                      (result->overall.version && !result->overall.in_recipe);
    }
    if (needs_bump)
        puts("* not in the recipe yet; add it with: hpcbuild bump NAME VERSION --variant V");
}

static bool run(struct invocation *call, struct error *error)
{
    struct graph graph;
    if (!invocation_resolve(call, &graph, error))
        return false;
    outdated_nodes results = outdated_find(&call->runtime.fetcher, graph.nodes);
    (call->options.json ? print_json : print_text)(call, results);
    strings failures = {0};
    FOR_EACH (result, results)
        if (result->failure)
            strings_add_once(call->arena, &failures, result->failure);
    if (failures.count && !call->options.json)
        error_set(error, ERROR_FAILED, "newer releases may be missing from this list\n  %s",
                  strings_join(call->arena, failures, "\n  "));
    return !failures.count;
}

const struct command command_outdated = {
    .name = "outdated",
    .arguments = "[SPEC...]",
    .summary = "ask upstream's tags for releases that are newer than the stack's",
    .details = "The exit code is 0 whether or not a release is newer, and 1 if an upstream gave\n"
               "no answer.",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_JSON,
    .run = run,
};
