#include "operations/promote.h"
#include "cli/command.h"
#include "diff/change_report.h"
#include "util/json.h"

#include <stdio.h>

static void report_json(struct invocation *call, promotions done)
{
    json_t *repositories = json_array();
    bool changed = false;
    FOR_EACH (promotion, done) {
        json_t *object = operation_json(&(*promotion)->to);
        json_object_set_new(object, "packages", changes_json((*promotion)->changes));
        json_array_append_new(repositories, object);
        changed |= (*promotion)->to.changes;
    }
    invocation_print_json(call,
                          json_pack("{sb so}", "changed", changed, "repositories", repositories));
}

static void report_text(struct invocation *call, const struct promotion *promotion)
{
    const struct operation *to = &promotion->to;
    if (!to->changes)
        printf("%s is up to date\n", to->repository.shown);
    else if (to->options->dry_run)
        printf("%s would change\n", to->repository.shown);
    else
        printf("%s is now at publication %zu\n", to->repository.shown,
               to->publication.record.publications.count);
    fputs(changes_text(call->arena, promotion->changes), stdout);
}

static bool run(struct invocation *call, struct error *error)
{
    const struct options *options = &call->options;
    if (options->paths.count != 2)
        return error_set(error, ERROR_INPUT,
                         "promote needs two repositories: hpcbuild promote FROM TO");
    promotions done = {0};
    if (!promote(&call->runtime, options->paths.items[0], options->paths.items[1],
                 &options->operation, &done, error))
        return false;
    if (options->json)
        report_json(call, done);
    else
        FOR_EACH (promotion, done)
            report_text(call, *promotion);
    return true;
}

const struct command command_promote = {
    .name = "promote",
    .arguments = "FROM TO",
    .summary = "copy a repository's packages to another, through the gate",
    .details =
        "FROM and TO are repositories, or two --out folders. FROM may be a URL, and TO a new\n"
        "folder. To go back, name one repository twice, with --at.",
    .option_groups = OPTIONS_PROMOTE | OPTIONS_KEY | OPTIONS_JSON,
    .run = run,
};
