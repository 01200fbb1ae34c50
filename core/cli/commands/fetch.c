#include "cli/command.h"
#include "pipeline/sources.h"
#include "util/json.h"

#include <stdio.h>

static bool is_fallback(const struct node *node, const struct chosen_source *chosen)
{
    return chosen->source != node->release->sources.items;
}

static void add_second_sources(struct arena *arena, json_t *entry,
                               const struct chosen_source *first)
{
    FOR_EACH (chosen, first->seconds) {
        json_t *second = json_section(json_section(entry, "sources"), chosen->second->name);
        json_set_text(second, "source", source_text(arena, chosen->source));
        json_set_text(second, "digest", chosen->digest);
        json_set_text(second, "path", chosen->path);
    }
}

static void print_json(struct invocation *call, node_list nodes,
                       const struct chosen_source *sources)
{
    json_t *report = json_pack("{ss s[]}", "variant", call->project.variant.variant, "packages");
    json_set_text(report, "lock", lock_path(call->project.lock));
    FOR_EACH (item, nodes) {
        const struct node *node = *item;
        const struct chosen_source *chosen = &sources[node->index];
        json_t *entry = json_pack("{ss ss sb}", "id", node->id, "version", node->version,
                                  "external", node->external != NULL);
        if (!node->external) {
            json_set_text(entry, "source", source_text(call->arena, chosen->source));
            json_set_text(entry, "digest", chosen->digest);
            json_set_text(entry, "path", chosen->path);
            json_object_set_new(entry, "fallback", json_boolean(is_fallback(node, chosen)));
            add_second_sources(call->arena, entry, chosen);
        }
        json_array_append_new(json_object_get(report, "packages"), entry);
    }
    invocation_print_json(call, report);
}

static void print_text(struct invocation *call, node_list nodes,
                       const struct chosen_source *sources)
{
    FOR_EACH (item, nodes) {
        const struct node *node = *item;
        const struct chosen_source *chosen = &sources[node->index];
        const char *title = text_format(call->arena, "%s %s", node->id, node->version);
        if (node->external)
            printf("%-20s external\n", node->id);
        else
            printf("%-20s %.12s  %s%s\n", title, chosen->digest,
                   source_text(call->arena, chosen->source),
                   is_fallback(node, chosen) ? " (fallback)" : "");
        FOR_EACH (second, chosen->seconds)
            printf("  %-18s %.12s  %s\n", second->second->name, second->digest,
                   source_text(call->arena, second->source));
    }
    printf("downloads: %s/downloads\n", call->runtime.home);
    if (lock_path(call->project.lock))
        printf("lock: %s\n", lock_path(call->project.lock));
}

static bool run(struct invocation *call, struct error *error)
{
    const struct project *project = &call->project;
    struct graph graph;
    node_list nodes = {0};
    call->options.project.download_root = true;
    if (!invocation_resolve(call, &graph, error) ||
        !stack_select(call->arena, &graph, call->options.plan.only, &nodes, error))
        return false;
    const struct chosen_source *sources = sources_fetch(project, &graph, nodes, error);
    if (!sources || (!project->options.locked && !project_write_lock(project, error)))
        return false;
    (call->options.json ? print_json : print_text)(call, nodes, sources);
    return true;
}

const struct command command_fetch = {
    .name = "fetch",
    .arguments = "[SPEC...]",
    .summary = "download and check a stack's sources, and pin them in the lock",
    .details = "For a host with no network, `gather` then copies all that the lock needs.",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_ONLY | OPTIONS_FETCH | OPTIONS_CACHE | OPTIONS_JSON,
    .works = true,
    .run = run,
};
