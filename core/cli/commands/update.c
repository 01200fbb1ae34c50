#include "update/update.h"
#include "cli/command.h"
#include "util/json.h"

#include <stdio.h>

static void print_json(struct invocation *call, const struct update_report *report)
{
    json_t *recipes = json_array(), *changes = json_array();
    FOR_EACH (move, report->recipes)
        json_array_append_new(recipes, json_pack("{ss ss? ss?}", "url", move->url, "from",
                                                 move->from, "to", move->to));
    FOR_EACH (change, report->changes)
        json_array_append_new(changes, json_pack("{ss ss? ss? so}", "id", change->id, "from",
                                                 change->from, "to", change->to, "details",
                                                 json_strings(change->details)));
    json_t *json = json_pack("{ss so so so so}", "variant", call->project.variant.variant,
                             "recipes", recipes, "changes", changes, "rebuild",
                             json_strings(report->rebuilt), "held", json_strings(report->held));
    json_t *dependents = json_array();
    FOR_EACH (change, report->dependents)
        json_array_append_new(dependents,
                              json_pack("{ss ss ss?}", "of", change->id, "built_against",
                                        change->built_against, "why_rebuilt", change->why_rebuilt));
    json_object_set_new(json, "dependents", dependents);
    json_object_set_new(json, "advisories", json_strings(report->advisories));
    json_object_set_new(json, "other_targets",
                        json_strings(lock_other_targets(call->project.lock)));
    json_set_text(json, "lock", lock_path(call->project.lock));
    invocation_print_json(call, json);
}

static void print_change(struct arena *arena, const struct version_change *change)
{
    strings details = change->details;
    if (!change->from || !change->to)
        printf("%s %s: %s", change->id, change->to ? change->to : change->from,
               change->to ? "added" : "no longer needed");
    else if (text_equal(change->from, change->to))
        printf("%s %s", change->id, change->to);
    else
        printf("%s %s -> %s", change->id, change->from, change->to);
    printf("%s%s\n", details.count ? ": " : "", strings_join(arena, details, ", "));
}

static void print_text(struct invocation *call, const struct update_report *report)
{
    FOR_EACH (move, report->recipes)
        printf("recipes %s %.12s -> %.12s\n", move->url, move->from ? move->from : "unpinned",
               move->to ? move->to : "unpinned");
    FOR_EACH (change, report->changes)
        print_change(call->arena, change);
    FOR_EACH (change, report->dependents)
        if (!change->why_rebuilt)
            printf("the dependents of %s stay built against %s\n", change->id,
                   change->built_against);
        else
            progress_report(call->runtime.progress, PROGRESS_REMARK, change->id,
                            "its dependents are built against %s, since %s", change->built_against,
                            change->why_rebuilt);
    FOR_EACH (line, report->held)
        puts(*line);
    FOR_EACH (line, report->advisories)
        printf("advisory: %s\n", *line);
    strings rebuilt = report->rebuilt, others = lock_other_targets(call->project.lock);
    if (report->recipes.count)
        PUSH(call->arena, rebuilt, "whatever the new recipes build differently");
    if (rebuilt.count)
        printf("will be rebuilt: %s\n", strings_join(call->arena, rebuilt, ", "));
    else if (!report->changes.count)
        printf("nothing changes in %s\n", lock_path(call->project.lock));
    if (others.count)
        printf("this is for %s-%s alone; to move %s too, give --sandbox or --arch\n",
               call->project.target.dist, call->project.target.arch,
               strings_join(call->arena, others, ", "));
}

static bool run(struct invocation *call, struct error *error)
{
    strings words = call->options.words;
    if (!call->options.project.variant && !call->options.project.lock)
        return error_set(error, ERROR_INPUT,
                         "update changes a lock; give --variant NAME or --lock FILE");
    call->runtime.fetcher.refresh = !words.count;
    struct update_report report;
    if (!invocation_open_project(call, error) ||
        !update_lock(&call->project, &call->options.request, words, call->options.rebuild, &report,
                     error))
        return false;
    (call->options.json ? print_json : print_text)(call, &report);
    return true;
}

const struct command command_update = {
    .name = "update",
    .arguments = "[NAME...]",
    .summary = "move locked packages to their newest releases, and say what will be rebuilt",
    .details = "Other packages move only where they must. A NAME may have a range: 'NAME <2'.\n"
               "After a move within their ranges, its dependents keep their RPMs.\n"
               "With no NAME everything moves, branches of recipe repositories too, and\n"
               "dependents are rebuilt.\n"
               "Without --variant, one NAME moves and any words after it are the roots.",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_UPDATE | OPTIONS_JSON,
    .run = run,
};
