#include "cli/invocation.h"

#include "cli/display.h"
#include "util/json.h"

#include <stdio.h>
#include <string.h>

bool invocation_open_project(struct invocation *call, struct error *error)
{
    return project_open(&call->runtime, &call->options.project, &call->project, error);
}

struct pipeline invocation_pipeline(struct invocation *call)
{
    return (struct pipeline){.runtime = &call->runtime,
                             .plan = call->options.plan,
                             .run = call->options.run,
                             .failures = &call->failures};
}

struct stack invocation_stack(const struct invocation *call)
{
    struct stack stack = {.project = &call->project, .request = call->options.request};
    stack.request.specs = call->options.words;
    return stack;
}

bool invocation_resolve(struct invocation *call, struct graph *graph, struct error *error)
{
    struct request_options request = invocation_stack(call).request;
    return invocation_open_project(call, error) &&
           pipeline_resolve(&call->project, &request, graph, error);
}

const char *invocation_resolve_named(struct invocation *call, const char *command,
                                     struct graph *graph, struct error *error)
{
    strings words = call->options.words, specs = {0};
    struct spec spec;
    if (!words.count) {
        error_set(error, ERROR_INPUT, "%s needs a name: hpcbuild %s NAME", command, command);
        return NULL;
    }
    // A node of the base may be named as BASE/ID, which is no spec.
    if (call->options.project.variant && strchr(words.items[0], '/')) {
        call->options.words = (strings){.items = words.items + 1, .count = words.count - 1};
        return invocation_resolve(call, graph, error) ? words.items[0] : NULL;
    }
    if (!spec_parse(call->arena, words.items[0], &spec, error))
        return NULL;
    for (size_t i = 1; i < words.count; i++)
        PUSH(call->arena, specs, words.items[i]);
    if (*spec.range_text || spec.features.count || (!specs.count && !call->options.project.variant))
        PUSH(call->arena, specs, words.items[0]);
    call->options.words = specs;
    return invocation_resolve(call, graph, error) ? spec_id(call->arena, &spec) : NULL;
}

void invocation_print_json(struct invocation *call, json_t *report)
{
    json_object_set_new(report, "format", json_integer(1));
    display_close(&call->progress);
    fputs(json_render(call->arena, report), stdout);
    json_decref(report);
}

bool invocation_print_missing(struct invocation *call, const struct graph *graph,
                              struct error *error)
{
    struct build_host host;
    if (!host_needs_gather(&call->project, graph, &call->options.plan, &host, error))
        return false;
    if (call->options.json)
        invocation_print_json(call, json_pack("{so}", "missing", json_strings(host.missing)));
    else
        FOR_EACH (package, host.missing)
            puts(*package);
    return true;
}
