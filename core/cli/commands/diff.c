#include "cli/command.h"
#include "cli/display.h"
#include "diff/change_report.h"
#include "operations/diff_repositories.h"
#include "pipeline/preview.h"
#include "util/json.h"

#include <stdio.h>

// `refusal` may be NULL.
static void report(struct invocation *call, package_changes changes, const char *refusal)
{
    struct arena *arena = call->arena;
    if (call->options.json) {
        json_t *object = json_pack("{so}", "packages", changes_json(changes));
        json_set_text(object, "refusal", refusal);
        invocation_print_json(call, object);
        return;
    }
    display_close(&call->progress);
    if (text_equal(call->options.format, "markdown"))
        fputs(changes_markdown(arena, changes), stdout);
    else
        fputs(changes.count ? changes_text(arena, changes) : "No package changes.\n", stdout);
    // The indent makes a code block in Markdown.
    if (refusal)
        printf("\n`hpcbuild rpm` would be refused:\n\n    %s\n",
               text_replace(arena, refusal, "\n", "\n    "));
}

static bool diff_variant(struct invocation *call, struct error *error)
{
    const struct options *options = &call->options;
    struct request_options request = invocation_stack(call).request;
    struct preview preview;
    if (!invocation_open_project(call, error) ||
        !preview_publication(&call->project, &request, &options->plan, &options->publish, &preview,
                             error))
        return false;
    report(call, preview.changes, preview.refusal);
    return true;
}

static bool run(struct invocation *call, struct error *error)
{
    const struct options *options = &call->options;
    if (options->project.variant)
        return diff_variant(call, error);
    strings places = options->paths;
    if (places.count != 2)
        return error_set(error, ERROR_INPUT,
                         "diff needs two repositories or a variant: hpcbuild diff A B, or "
                         "hpcbuild diff --variant NAME");
    strings unused = options_arguments(
        call->arena, options, "--previous --out --only --drop --with --without --pin --external");
    if (unused.count)
        return error_set(error, ERROR_INPUT,
                         "%s goes with --variant, and not with two repositories", unused.items[0]);
    package_changes changes;
    if (!diff_repositories(&call->runtime, places.items[0], places.items[1], &changes, error))
        return false;
    report(call, changes, NULL);
    return true;
}

const struct command command_diff = {
    .name = "diff",
    .arguments = "A B | --variant NAME [SPEC...]",
    .summary = "tell what `rpm` would change, or how two repositories differ",
    .details =
        "With --variant, give the options that `rpm` would get; nothing is built or written.\n"
        "A and B are folders or URLs. The exit code is 0 whether or not anything changes.",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_ONLY | OPTIONS_SANDBOX | OPTIONS_REPOSITORY |
                     OPTIONS_PUBLISH | OPTIONS_DIFF | OPTIONS_JSON,
    .run = run,
};
