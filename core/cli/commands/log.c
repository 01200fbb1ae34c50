#include "cli/command.h"
#include "plan/planner.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <stdio.h>

struct newest {
    const char *path; // NULL until a file is found
    double time;
};

static void find_newest(struct arena *arena, const char *folder, const char *start,
                        struct newest *newest)
{
    strings names = folder_names(arena, folder);
    FOR_EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        struct stat status;
        if (!text_starts(*name, start) || stat(path, &status) != 0)
            continue;
        double time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
        if (time >= newest->time)
            *newest = (struct newest){path, time};
    }
}

static bool names_no_stack(const struct options *options)
{
    return options->words.count == 1 && text_is_word(options->words.items[0], "_-:.%") &&
           *options->words.items[0] != '.' && !options->project.variant &&
           !options->request.with.count && !options->request.without.count &&
           !options->request.externals.count;
}

static const char *find_log(struct invocation *call, struct error *error)
{
    struct arena *arena = call->arena;
    const char *name, *start = "", *logs = path_join(arena, call->runtime.home, "logs");
    if (names_no_stack(&call->options)) {
        name = call->options.words.items[0];
    } else {
        struct graph graph;
        name = invocation_resolve_named(call, "log", &graph, error);
        const struct node *node = name ? stack_node(arena, &graph, name, error) : NULL;
        if (!node)
            return NULL;
        const struct request *request =
            node->in_base ? graph.request->base->request : graph.request;
        node = node->in_base ? node->in_base : node;
        name = node->id;
        start = path_name(planner_log(arena, call->runtime.home, request, node, NULL));
    }
    // There is a folder for each id. With no stack, a bare name means every id of that package.
    struct newest newest = {0};
    strings ids = folder_names(arena, logs);
    FOR_EACH (id, ids)
        if (text_equal(*id, name) || (!*start && text_equal(id_package(arena, *id), name)))
            find_newest(arena, path_join(arena, logs, *id), start, &newest);
    if (newest.path)
        return newest.path;
    const char *hint = *start ? "" : text_did_you_mean(arena, name, ids);
    error_set(error, *hint ? ERROR_INPUT : ERROR_FAILED, "%s has no log of %s%s%s", logs, name,
              *start ? " for this stack" : "", *hint ? hint : "; `hpcbuild build` writes one");
    return NULL;
}

static bool print_file(const char *path, struct error *error)
{
    AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[65536];
    ssize_t got = -1;
    while (fd >= 0 && (got = fd_read_some(fd, chunk, sizeof chunk)) > 0 && !ferror(stdout))
        fwrite(chunk, 1, (size_t)got, stdout);
    return got >= 0 || error_errno(error, "cannot read %s", path);
}

static bool run(struct invocation *call, struct error *error)
{
    const char *log = find_log(call, error);
    if (!log)
        return false;
    if (call->options.json) {
        json_t *report = json_object();
        json_set_text(report, "log", log);
        invocation_print_json(call, report);
        return true;
    }
    return print_file(log, error);
}

const struct command command_log = {
    .name = "log",
    .arguments = "NAME [SPEC...]",
    .summary = "print a package's latest build log",
    .details = "With NAME alone it is the latest of any stack. --json gives the log's path.",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_JSON,
    .run = run,
};
