#include "cli/command.h"
#include "cli/display.h"
#include "util/json.h"
#include "util/process.h"
#include "util/tree.h"

#include <stdio.h>

static void print_overview(FILE *out)
{
    fputs("Resolves, builds and packages a stack of HPC middleware.\n\n"
          "usage: hpcbuild COMMAND [SPEC...] [OPTIONS]\n\n",
          out);
    for (const struct command *const *command = all_commands; *command; command++)
        fprintf(out, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fputs("\nA SPEC is NAME[:SLOT] [RANGE] [+FEATURE] [-FEATURE] [%COMPILER],\n"
          "as in 'ucx >=1.9 <2 +mt' or 'openmpi:5 %intel'.\n"
          "To start:   hpcbuild rpm --variant ofed5 --only hwloc\n"
          "For more:   hpcbuild COMMAND --help, hpcbuild --version\n"
          "Exit codes: 0 yes; 1 no solution, or a build or check failed; 2 bad usage or input\n",
          out);
}

static void print_help(struct arena *arena, const struct command *command)
{
    printf("usage: hpcbuild %s %s%s[OPTIONS]\n\n%s\n", command->name, command->arguments,
           *command->arguments ? " " : "", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    printf("\n%s", options_help(arena, command->option_groups));
}

static const struct command *find_command(struct arena *arena, const char *name,
                                          struct error *error)
{
    strings names = {0};
    for (const struct command *const *command = all_commands; *command; command++) {
        if (text_equal((*command)->name, name))
            return *command;
        PUSH(arena, names, (*command)->name);
    }
    const char *hint = *name == '-' ? "; the command comes before its options"
                                    : text_did_you_mean(arena, name, names);
    error_set(error, ERROR_INPUT, "there is no command '%s'%s", name,
              *hint ? hint : "; see `hpcbuild --help`");
    return NULL;
}

static bool start(struct invocation *call, const struct command *command, struct error *error)
{
    if (call->options.quiet && call->options.run.verbose)
        return error_set(error, ERROR_INPUT, "give --quiet or --verbose, not both");
    enum verbosity unless_quiet = call->options.run.verbose ? DISPLAY_VERBOSE : DISPLAY_NORMAL;
    call->progress = display_open(call->arena, call->options.quiet ? DISPLAY_QUIET : unless_quiet);
    call->runtime = (struct runtime){.arena = call->arena,
                                     .version = HPCBUILD_VERSION,
                                     .progress = &call->progress,
                                     .options = &call->options.runtime};
    bool works = command->works && !call->options.print_missing;
    const struct options *options = &call->options;
    const char *outputs[] = {options->project.lock, options->publish.out, options->plan.scratch,
                             options->matrix.reports, options->failed_logs};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (outputs[i])
            PUSH(call->arena, call->options.runtime.own_paths, outputs[i]);
    return runtime_start(&call->runtime, error) &&
           run_stage_check_options(call->arena, &options->run, error) &&
           (!options->failed_logs || folder_create(options->failed_logs, error)) &&
           (!works || runtime_begin_work(&call->runtime, error));
}

static bool run(struct invocation *call, const char *name, strings arguments, struct error *error)
{
    if (text_equal(name, "--version"))
        return puts("hpcbuild " HPCBUILD_VERSION) >= 0;
    if (text_equal(name, "help") || text_equal(name, "--help") || text_equal(name, "-h")) {
        if (!arguments.count) {
            print_overview(stdout);
            return true;
        }
        name = arguments.items[0];
        call->options.help = true;
    }
    const struct command *command = find_command(call->arena, name, error);
    if (!command ||
        !options_parse(call->arena, name, command->option_groups, arguments, &call->options, error))
        return false;
    if (!call->options.help)
        return start(call, command, error) && command->run(call, error);
    print_help(call->arena, command);
    return true;
}

// A failure outside the pipeline, such as a mistake in a variant, belongs to no package.
static void report_failure(struct invocation *call, const struct error *error)
{
    AUTO_ERROR struct error unwritable = {0};
    const char *folder = call->options.failed_logs;
    if (folder && !failure_reports_copy_logs(call->failures, folder, &call->progress, &unwritable))
        progress_report(&call->progress, PROGRESS_NOTE, "warning", "%s", unwritable.text);
    if (!call->options.json)
        return;
    if (!call->failures.count)
        PUSH(call->arena, call->failures,
             {.phase = error->kind == ERROR_INPUT ? "input" : "command", .cause = error->text});
    invocation_print_json(call, json_pack("{ss so}", "error", error->text, "failures",
                                          failure_reports_json(call->failures)));
}

int main(int count, char **values)
{
    process_reset_inherited();
    if (count < 2) {
        print_overview(stderr);
        return ERROR_INPUT;
    }
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error error = {0};
    struct invocation call = {.arena = arena};
    strings arguments = {.items = (const char **)values + 2, .count = (size_t)count - 2};
    bool good = run(&call, values[1], arguments, &error);
    if (good && (fflush(stdout) != 0 || ferror(stdout)))
        good = error_errno(&error, "cannot write the output");
    if (!good && error.text)
        report_failure(&call, &error);
    display_close(&call.progress);
    project_close(&call.project);
    runtime_end(&call.runtime);
    if (good)
        return 0;
    if (error.text)
        fprintf(stderr, "error: %s\n", error.text);
    if (!error.text && call.exit_code)
        return call.exit_code;
    return error.text ? (int)error.kind : ERROR_FAILED;
}
