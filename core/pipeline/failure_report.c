#include "pipeline/failure_report.h"

#include "build/build_log.h"
#include "build/kept_tree.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"

#include <string.h>

// A task that was killed leaves no failure in its log, which may still end with an older one.
static void read_cause(struct arena *arena, const struct task *task, struct failure_report *report)
{
    const char *phase, *cause;
    if (!build_log_read_failure(arena, task->build->log, &phase, &cause) ||
        !strstr(task->failure, text_slice(arena, cause, strcspn(cause, "\n"))))
        return;
    report->phase = phase;
    report->cause = cause;
}

static struct failure_report report_of(struct arena *arena, const struct task *task)
{
    const struct build *build = task->build;
    struct failure_report report = {
        .package = task->subject, .phase = build ? "build" : "package", .cause = task->failure};
    if (!build)
        return report;
    const char *tree = kept_tree_path(arena, task->plan, build);
    report.package = build->node->id;
    report.version = build->node->version;
    report.log = path_exists(build->log) ? build->log : NULL;
    report.tree = path_exists(tree) ? tree : NULL;
    report.shell = task->shell_command;
    read_cause(arena, task, &report);
    return report;
}

void failure_reports_add(struct arena *arena, task_list tasks, failure_reports *reports)
{
    FOR_EACH (task, tasks)
        if ((*task)->failure)
            PUSH(arena, *reports, report_of(arena, *task));
}

json_t *failure_reports_json(failure_reports reports)
{
    json_t *list = json_array();
    FOR_EACH (report, reports)
        json_array_append_new(
            list, json_pack("{ss? ss? ss ss ss? ss? ss?}", "package", report->package, "version",
                            report->version, "phase", report->phase, "cause", report->cause, "log",
                            report->log, "tree", report->tree, "shell", report->shell));
    return list;
}

bool failure_reports_copy_logs(failure_reports reports, const char *folder,
                               const struct progress *progress, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    FOR_EACH (report, reports) {
        if (!report->log)
            continue;
        // GitHub refuses an artifact that has a colon in a file's name.
        const char *package = text_replace(arena, report->package, ":", "_");
        const char *copy = text_format(arena, "%s/%s.%s", folder, package, path_name(report->log));
        if (!file_copy(report->log, copy, error))
            return false;
        progress_report(progress, PROGRESS_NOTE, report->package, "its log is copied to %s", copy);
    }
    return true;
}
