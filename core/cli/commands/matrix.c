#include "cli/command.h"
#include "cli/display.h"
#include "matrix/changed_since.h"
#include "matrix/ci_yaml.h"
#include "matrix/matrix_run.h"
#include "matrix/previous.h"
#include "util/json.h"

#include <stdio.h>
#include <string.h>

// The options that a CI file passes on to its jobs.
#define MATRIX_OPTIONS "--matrix --recipes --external --locked --source --mirror --isolation"
#define WORK_OPTIONS                                                                               \
    " --offline --scratch -j --ccache --cache-read-only --executor --partition --account --time"

static void print_report(struct invocation *call, const struct matrix_run *cells, bool ran)
{
    const struct matrix_report *report = &cells->report;
    if (call->options.json) {
        json_t *json = matrix_report_json(report);
        if (ran)
            json_set_text(json, "reports", matrix_reports_folder(cells->request));
        invocation_print_json(call, json);
        return;
    }
    int width = 0;
    display_close(&call->progress);
    FOR_EACH (row, report->rows)
        width = (int)strlen((*row)->cell->name) > width ? (int)strlen((*row)->cell->name) : width;
    FOR_EACH (each, report->rows) {
        const struct row *row = *each;
        strings left = {0};
        FOR_EACH (build, row->builds)
            if (!(*build)->cached)
                PUSH(report->arena, left, (*build)->id);
        printf("%-*s  %s", width, row->cell->name, cell_state_name(row->state));
        if (row->detail)
            printf("\n    %s\n", text_replace(report->arena, row->detail, "\n", "\n    "));
        else if (ran || !row->builds.count)
            printf("  %s\n", row->repository);
        else
            printf("  %s%s\n", left.count ? "to build: " : "all cached",
                   strings_join(report->arena, left, ", "));
    }
    puts(matrix_report_summary(report));
    if (ran)
        printf("reports: %s/{report.html,summary.md,junit.xml}\n",
               matrix_reports_folder(cells->request));
}

static bool list(struct invocation *call, struct matrix_run *cells, struct error *error)
{
    if (!matrix_plan_dry_run(cells, error))
        return false;
    matrix_find_cached(cells);
    print_report(call, cells, false);
    return true;
}

// A cell that does not resolve has nothing to fetch. Only `matrix run` counts it as a failure.
static bool fetch(struct invocation *call, struct matrix_run *cells, struct error *error)
{
    matrix_fetch(cells);
    FOR_EACH (row, cells->report.rows) {
        if ((*row)->state == CELL_FAILED) {
            print_report(call, cells, false);
            return false;
        }
    }
    return list(call, cells, error);
}

static bool build_cells(struct invocation *call, struct matrix_run *cells, struct error *error)
{
    const struct matrix_report *report = &cells->report;
    if (!matrix_build_and_publish(cells, error))
        return false;
    print_report(call, cells, true);
    FOR_EACH (row, report->rows)
        if ((*row)->state != CELL_SKIPPED)
            return matrix_report_passes(report);
    return !report->rows.count; // if every cell was skipped, this is the wrong runner
}

static bool print_ci_file(struct invocation *call, struct matrix_run *cells, struct error *error)
{
    struct arena *arena = call->arena;
    const struct options *options = &call->options;
    const char *server = options->words.items[0];
    struct ci_config config = {
        .arena = arena,
        .fetching = options_arguments(arena, options, MATRIX_OPTIONS),
        .building = options_arguments(arena, options, "--mirror" WORK_OPTIONS),
        .running = options_arguments(arena, options, MATRIX_OPTIONS WORK_OPTIONS " --keep --drop"),
        .comparing =
            options_arguments(arena, options, "--mirror --offline --out --previous --drop"),
        .out = options->publish.out,
        .previous = options->publish.previous,
        .sign = options->publish.sign,
        .passphrase_file = options->publish.passphrase_file,
        .sign_into = options->sign_into,
        .promote_to = options->promote_to,
        .cache = options->runtime.cache,
    };
    if (options->matrix.reports)
        return error_set(error, ERROR_INPUT,
                         "a pipeline keeps its reports as artifacts; leave --reports out");
    if (!matrix_plan_dry_run(cells, error) || !ci_add_jobs(&config, &cells->report, error))
        return false;
    bool gitlab = text_equal(server, "gitlab");
    const char *text =
        gitlab ? ci_gitlab(&config) : ci_github(&config, text_equal(server, "github-enterprise"));
    if (gitlab) {
        strings warnings = ci_gitlab_warnings(&config, &cells->report, call->runtime.host.arch);
        FOR_EACH (warning, warnings)
            progress_report(&call->progress, PROGRESS_NOTE, "warning", "%s", *warning);
    }
    if (config.sign || config.promote_to)
        progress_report(&call->progress, PROGRESS_NOTE, NULL, "%s",
                        ci_release_runner_advice(gitlab));
    if (options->json)
        invocation_print_json(call, json_pack("{ss}", "pipeline", text));
    else
        fputs(text, stdout);
    return true;
}

static const struct action {
    const char *name;
    bool works;
    bool (*run)(struct invocation *call, struct matrix_run *cells, struct error *error);
} actions[] = {
    {"list", false, list},
    {"fetch", true, fetch},
    {"run", true, build_cells},
    {"github", false, print_ci_file},
    {"github-enterprise", false, print_ci_file},
    {"gitlab", false, print_ci_file},
};

static bool run(struct invocation *call, struct error *error)
{
    const struct options *options = &call->options;
    const struct action *action = NULL;
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (options->words.count == 1 && text_equal(options->words.items[0], actions[i].name))
            action = &actions[i];
    if (!action)
        return error_set(
            error, ERROR_INPUT,
            "matrix takes one of list, fetch, run, github, github-enterprise and gitlab");
    strings misplaced =
        options_arguments(call->arena, options, "--with --without --pin --lock --print-missing");
    if (misplaced.count)
        return error_set(error, ERROR_INPUT,
                         "matrix has no use for %s; matrix.lua says what each cell is",
                         misplaced.items[0]);

    if ((options->sign_into || options->promote_to) && action->run != print_ci_file)
        return error_set(error, ERROR_INPUT,
                         "--sign-into and --promote-to are for a pipeline; here, run `hpcbuild "
                         "promote` afterwards");

    struct matrix_request request = {&call->runtime,   options->matrix, options->project,
                                     options->request, options->plan,   options->run,
                                     options->publish};
    request.project.download_root = action->run == fetch;
    struct selection selection;
    __attribute__((cleanup(matrix_close))) struct matrix_run cells = {0};
    if (!selection_read(&request, &selection, error) ||
        (options->matrix.changed_since && !changed_since_narrow(&request, &selection, error)) ||
        (action->works && !runtime_begin_work(&call->runtime, error)) ||
        (action->run == build_cells && !previous_check(&request, &selection, error)) ||
        !matrix_resolve(&request, &selection, &cells, error))
        return false;
    return action->run(call, &cells, error);
}

const struct command command_matrix = {
    .name = "matrix",
    .arguments = "list|fetch|run|github|github-enterprise|gitlab",
    .summary = "work on every cell of matrix.lua, with each distinct build done once",
    .details =
        "list    resolve each cell, and tell what is left to build\n"
        "fetch   choose every cell's sources, and write the locks\n"
        "run     build and publish all cells, and write reports to OUT/matrix\n"
        "github  print a GitHub Actions workflow; github-enterprise is for an Enterprise Server\n"
        "gitlab  print a GitLab CI pipeline\n\n"
        "--variant, --sandbox and --arch keep only the cells that have that value.",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_MATRIX | OPTIONS_SANDBOX | OPTIONS_BUILD |
                     OPTIONS_CACHE | OPTIONS_EXECUTOR | OPTIONS_REPOSITORY | OPTIONS_PUBLISH |
                     OPTIONS_JSON,
    .run = run,
};
