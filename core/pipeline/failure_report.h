// A run's failures as data, for --json and for the logs that a CI job keeps.
#pragma once

#include "schedule/task_graph.h"

#include <jansson.h>

// Only `phase` and `cause` are always set.
struct failure_report {
    const char *package, *version;
    const char *phase, *cause;
    const char *log, *tree;
    const char *shell; // the command that opens the tree
};
typedef VECTOR(struct failure_report) failure_reports;

// Adds a report for each of the tasks that has failed.
void failure_reports_add(struct arena *arena, task_list tasks, failure_reports *reports);
json_t *failure_reports_json(failure_reports reports);
// Copies each failure's log into the folder.
bool failure_reports_copy_logs(failure_reports reports, const char *folder,
                               const struct progress *progress, struct error *error);
