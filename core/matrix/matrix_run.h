// Takes a matrix's cells through the pipeline, and records each one's result in its report row.
#pragma once

#include "matrix/matrix_report.h"
#include "matrix/selection.h"

struct cell_run {
    struct row row;
    struct stack stack;
    struct publish_options publish;
    struct project own_project; // only for a cell that stands apart: the group's, with another lock
};

// The cells of one variant, sandbox and architecture.
struct cell_group {
    struct project project;
    const char *failure; // why the project could not be opened, or NULL
    cell_refs together;  // the cells that share the variant's lock and repository, selected or not
    strings rebuilt;     // the providers whose kept release does not suit one of those cells
};

struct matrix_run {
    const struct matrix_request *request;
    struct matrix_report report;
    VECTOR(struct cell_run *) cells;
    VECTOR(struct cell_group *) groups;
};

// Only bad input fails. A cell that does not resolve is recorded as such in its row.
bool matrix_resolve(const struct matrix_request *request, const struct selection *selection,
                    struct matrix_run *run, struct error *error);
// Plans each resolved cell without fetching anything, and adds its builds to the report.
bool matrix_plan_dry_run(struct matrix_run *run, struct error *error);
// Marks the report's builds that the store or the shared cache has.
void matrix_find_cached(struct matrix_run *run);
// Fetches each resolved cell's sources, and writes its lock. A failure is recorded in the row.
void matrix_fetch(struct matrix_run *run);
// Builds and publishes the resolved cells, and goes on past a cell that fails. False only if the
// reports cannot be written.
bool matrix_build_and_publish(struct matrix_run *run, struct error *error);
void matrix_close(struct matrix_run *run);
const char *matrix_reports_folder(const struct matrix_request *request);
