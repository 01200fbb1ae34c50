#include "cli/command.h"
#include "diff/change_report.h"
#include "operations/diff_repositories.h"
#include "util/json.h"

#include <stdio.h>

static void report(struct invocation *call, package_changes changes)
{
    if (call->options.json)
        invocation_print_json(call, json_pack("{so}", "packages", changes_json(changes)));
    else if (text_equal(call->options.format, "markdown"))
        fputs(changes_markdown(call->arena, changes), stdout);
    else
        fputs(changes.count ? changes_text(call->arena, changes) : "No package changes.\n", stdout);
}

static bool run(struct invocation *call, struct error *error)
{
    strings places = call->options.paths;
    if (places.count != 2)
        return error_set(error, ERROR_INPUT, "diff needs two repositories: hpcbuild diff A B");
    package_changes changes;
    if (!diff_repositories(&call->runtime, places.items[0], places.items[1], &changes, error))
        return false;
    report(call, changes);
    return true;
}

const struct command command_diff = {
    .name = "diff",
    .arguments = "A B",
    .summary = "tell what changes from one repository to another",
    .details = "A and B are folders or URLs. The exit code is 0 whether or not they differ.",
    .option_groups = OPTIONS_DIFF | OPTIONS_JSON,
    .run = run,
};
