// The data behind a matrix's reports and CI files: each cell's result, and the distinct builds.
#pragma once

#include "model/matrix.h"
#include "model/plan.h"
#include "pipeline/failure_report.h"

#include <jansson.h>

#define FAILED_LOGS "failed-logs" // the folder, among the reports, with the logs of failed builds

enum cell_state {
    CELL_READY, // resolved, and not run
    CELL_PASSED,
    CELL_FAILED,
    CELL_UNRESOLVED,
    CELL_EXPECTED, // does not resolve, and the matrix lists it as `unresolvable`
    CELL_SKIPPED,  // needs a host of another architecture
    CELL_STATE_COUNT,
};

// One distinct build. Every cell that needs a build with this key shares it.
struct matrix_build {
    const char *key, *id, *version;
    const char *entry;     // its folder in the store
    const struct row *row; // of the cells that need it, the one with the fewest runner tags
    size_t number;         // its place among the report's builds, from 1
    size_t cell_count;
    int depth; // the length of the longest chain of builds before it
    VECTOR(struct matrix_build *) inputs;
    bool cached;
    const struct task *task; // NULL unless this run builds it
};
typedef VECTOR(struct matrix_build *) matrix_builds;

// One cell's line in the report.
struct row {
    const struct cell *cell;
    enum cell_state state;
    const char *detail; // why the cell did not pass
    failure_reports failures;
    strings request; // the options that make `hpcbuild rpm` build just this cell
    const char *out; // the --out that goes with them, or NULL
    const char *repository;
    const char *distro_sync;      // the command for nodes that cannot just upgrade; NULL if all can
    cell_refs together;           // every cell of the matrix that publishes to that repository
    const char *base_repository;  // that of the variant's base, or NULL
    const struct cell *base_cell; // the matrix's plain cell of that base, or NULL
    matrix_builds builds;
    double seconds;
};

struct matrix_report {
    struct arena *arena;
    const char *file;
    bool narrowed; // the options selected only some of the file's cells
    VECTOR(struct row *) rows;
    matrix_builds builds; // inputs first
    struct map by_key;    // into `builds`
    task_list tasks;
};

// Adds the plan's builds to the cell's row. `tasks` is by node index; NULL if nothing was run.
void matrix_report_add_builds(struct matrix_report *report, struct row *row,
                              const struct plan *plan, struct task **tasks);
bool matrix_report_passes(const struct matrix_report *report);
const char *matrix_report_summary(const struct matrix_report *report); // one line
json_t *matrix_report_json(const struct matrix_report *report);
// The command that builds and publishes this cell alone.
const char *row_command(struct arena *arena, const struct row *row);
const char *cell_state_name(enum cell_state state);
bool cell_state_is_failure(enum cell_state state);
const char *matrix_build_outcome(const struct matrix_build *build);
