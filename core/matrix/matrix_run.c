#include "matrix/matrix_run.h"

#include "cache/cache.h"
#include "fetch/url.h"
#include "matrix/report_formats.h"
#include "pipeline/sources.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

// OUT/matrix holds the repositories of cells that stand apart, and by default the reports.
static const char *matrix_folder(const struct matrix_request *request)
{
    const char *out = request->publish.out;
    return path_join(request->runtime->arena, out ? out : DEFAULT_OUT, "matrix");
}

const char *matrix_reports_folder(const struct matrix_request *request)
{
    return request->matrix.reports ? request->matrix.reports : matrix_folder(request);
}

static void fail_cell(struct cell_run *cell, enum cell_state state, const char *why)
{
    cell->row.state = state;
    cell->row.detail = text_copy(cell->stack.project->arena, why);
    if (cell_state_is_failure(state))
        PUSH(cell->stack.project->arena, cell->row.failures,
             {.phase = state == CELL_UNRESOLVED ? "resolve" : "plan", .cause = cell->row.detail});
}

static bool open_group(const struct matrix_request *request, const struct cell *cell,
                       struct cell_group *group, struct error *error)
{
    struct project_options options = request->project;
    const char *sandbox = cell->values[AXIS_SANDBOX], *arch = cell->values[AXIS_ARCHITECTURE];
    options.variant = cell->values[AXIS_VARIANT];
    options.sandbox = text_equal(sandbox, "host") ? NULL : sandbox;
    options.arch = *arch ? arch : NULL;
    if (project_open(request->runtime, &options, &group->project, error))
        return true;
    if (error->kind == ERROR_INPUT)
        return origin_error(error, cell->origin, "%s", error->text);
    group->failure = text_copy(request->runtime->arena, error->text);
    error_clear(error);
    return true;
}

// A cell's features become --with and --without, and its versions become --pin.
static struct request_options request_of(const struct matrix_request *request,
                                         const struct cell *cell)
{
    struct arena *arena = request->runtime->arena;
    struct request_options options = {.externals = request->request.externals, .in_matrix = true};
    strings features = text_split(arena, cell->values[AXIS_FEATURES], FEATURE_GAP);
    FOR_EACH (feature, features)
        STRINGS_ADD(arena, **feature == '+' ? &options.with : &options.without, *feature + 1);
    options.pins = text_split(arena, cell->values[AXIS_VERSIONS], ";");
    FOR_EACH (pin, options.pins)
        *pin = text_trim(arena, *pin);
    return options;
}

// Adds the graph's versions to the agreed ones. If any of them differs, it adds none.
static bool agree_on_versions(struct arena *arena, const struct graph *graph, struct map *agreed)
{
    FOR_EACH (node, graph->nodes) {
        const char *version = map_get(agreed, (*node)->id);
        if (version && !(*node)->external && !text_equal(version, (*node)->version))
            return false;
    }
    FOR_EACH (node, graph->nodes)
        if (!(*node)->external)
            map_put(arena, agreed, (*node)->id, (*node)->version);
    return true;
}

// The cells share their packages and the lock, so a release is kept for all of them or for none.
static void add_rebuilt(struct arena *arena, const struct graph *graph, struct cell_group *group)
{
    FOR_EACH (node, graph->nodes)
        if ((*node)->why_not_kept)
            strings_add_once(arena, &group->rebuilt, (*node)->id);
}

// Cells can share a repository only if they agree on every version. This looks at the whole
// matrix, so that a cell's repository does not depend on which other cells are selected.
static void find_together(const struct matrix_request *request, const struct selection *selection,
                          const struct cell *first, struct cell_group *group)
{
    struct arena *arena = request->runtime->arena;
    AUTO_ERROR struct error unresolved = {0};
    struct map agreed = {0};
    struct request_options plain = {.externals = request->request.externals, .in_matrix = true};
    struct graph graph;
    if (pipeline_resolve(&group->project, &plain, &graph, &unresolved)) {
        agree_on_versions(arena, &graph, &agreed);
        add_rebuilt(arena, &graph, group);
    }
    FOR_EACH (cell, selection->all) {
        if (*cell->values[AXIS_VERSIONS] || !cells_in_same_group(cell, first) ||
            map_get(&selection->second_roots, cell->name))
            continue;
        struct request_options options = request_of(request, cell);
        bool resolves = pipeline_resolve(&group->project, &options, &graph, &unresolved);
        if (resolves && !agree_on_versions(arena, &graph, &agreed))
            continue;
        PUSH(arena, group->together, cell);
        if (resolves)
            add_rebuilt(arena, &graph, group);
    }
}

// The cell's RPMs have the variant's names but other contents, so the cell gets a lock and a
// repository of its own.
static bool set_apart(const struct matrix_request *request, const struct cell_group *group,
                      struct cell_run *cell, struct error *error)
{
    struct arena *arena = request->runtime->arena;
    const char *name = cell->row.cell->name;
    struct project *own = &cell->own_project;
    cell->publish.base_out = request->publish.out ? request->publish.out : DEFAULT_OUT;
    cell->publish.out = path_join(arena, matrix_folder(request), name);
    if (cell->publish.previous)
        cell->publish.previous = text_format(arena, "%s/matrix/%s", cell->publish.previous, name);
    *own = group->project;
    own->options.lock = text_format(arena, "locks/matrix/%s.lock", name);
    own->lock = lock_fork(group->project.lock, own->options.lock, error);
    cell->stack.project = own;
    // The cell is there to show that the stack builds against its versions.
    cell->stack.request.rebuild = (struct rebuild_options){.moved = true};
    return own->lock;
}

static bool place_and_resolve(const struct matrix_request *request, const struct cell_group *group,
                              struct cell_run *cell, struct error *error)
{
    FOR_EACH (member, group->together)
        if (text_equal((*member)->name, cell->row.cell->name))
            cell->row.together = group->together;
    cell->stack.request.rebuild.named = group->rebuilt;
    if (!cell->row.together.count) {
        PUSH(request->runtime->arena, cell->row.together, cell->row.cell);
        if (!set_apart(request, group, cell, error))
            return false;
    }
    return pipeline_resolve(cell->stack.project, &cell->stack.request, &cell->stack.graph, error);
}

static bool resolve_cell(const struct matrix_request *request, const struct cell_group *group,
                         struct cell_run *run, struct error *error)
{
    const struct cell *cell = run->row.cell;
    struct stack *stack = &run->stack;
    run->publish = request->publish;
    run->publish.in_matrix = true;
    *stack = (struct stack){.project = &group->project,
                            .request = request_of(request, cell),
                            .publish = &run->publish,
                            .label = cell->name};
    if (group->failure) {
        fail_cell(run, CELL_FAILED, group->failure);
    } else if (place_and_resolve(request, group, run, error)) {
        run->row.repository = published_folder(stack->project, stack->publish);
    } else if (error->kind == ERROR_INPUT) {
        return origin_error(error, cell->origin, "the cell %s: %s", cell->name, error->text);
    } else {
        // A cell that has a graph was refused by the lock or by a node class. `unresolvable` does
        // not excuse such a failure.
        bool expected = cell->may_not_resolve && !stack->graph.nodes.count;
        fail_cell(run, expected ? CELL_EXPECTED : CELL_UNRESOLVED, error->text);
        error_clear(error);
    }
    run->row.out = run->publish.out;
    run->row.request = stack_request_arguments(stack->project, &stack->request);
    FOR_EACH (word, run->row.request)
        *word = url_shown(request->runtime->arena, *word);
    return true;
}

static void find_base(const struct matrix_request *request, const struct selection *selection,
                      const struct project *base, struct row *row)
{
    row->base_repository = published_folder(base, &request->publish);
    struct cell of_base = *row->cell;
    of_base.values[AXIS_VARIANT] = base->variant.variant;
    FOR_EACH (cell, selection->all)
        if (cells_in_same_group(cell, &of_base) && !*cell->values[AXIS_FEATURES] &&
            !*cell->values[AXIS_VERSIONS])
            row->base_cell = cell;
}

bool matrix_resolve(const struct matrix_request *request, const struct selection *selection,
                    struct matrix_run *run, struct error *error)
{
    struct arena *arena = request->runtime->arena;
    struct map groups = {0};
    run->request = request;
    run->report = (struct matrix_report){
        .arena = arena, .file = selection->file, .narrowed = selection->narrowed};
    FOR_EACH (cell, selection->cells) {
        const char *name = text_format(arena, "%s %s %s", cell->values[AXIS_VARIANT],
                                       cell->values[AXIS_SANDBOX], cell->values[AXIS_ARCHITECTURE]);
        struct cell_group *group = map_get(&groups, name);
        if (!group) {
            map_put(arena, &groups, name, group = NEW(arena, struct cell_group));
            PUSH(arena, run->groups, group);
            if (!open_group(request, cell, group, error))
                return false;
            if (!group->failure)
                find_together(request, selection, cell, group);
        }
        struct cell_run *cell_run = NEW(arena, struct cell_run);
        cell_run->row.cell = cell;
        PUSH(arena, run->cells, cell_run);
        PUSH(arena, run->report.rows, &cell_run->row);
        if (!resolve_cell(request, group, cell_run, error))
            return false;
        if (cell_run->row.repository && group->project.base)
            find_base(request, selection, group->project.base, &cell_run->row);
    }
    return true;
}

bool matrix_plan_dry_run(struct matrix_run *run, struct error *error)
{
    FOR_EACH (each, run->cells) {
        struct cell_run *cell = *each;
        struct stack *stack = &cell->stack;
        if (cell->row.state != CELL_READY)
            continue;
        stack->planned =
            plan_stage_dry_run(stack->project, &stack->graph, &run->request->plan, error);
        if (!stack->planned)
            return error_set(error, error->kind, "the cell %s: %s", stack->label, error->text);
        matrix_report_add_builds(&run->report, &cell->row, &stack->planned->plan, NULL);
    }
    return true;
}

void matrix_find_cached(struct matrix_run *run)
{
    struct runtime *runtime = run->request->runtime;
    runtime_open_cache(runtime);
    FOR_EACH (build, run->report.builds)
        (*build)->cached = path_exists((*build)->entry) ||
                           (runtime->cache && cache_has(runtime->cache, (*build)->entry));
}

void matrix_fetch(struct matrix_run *run)
{
    FOR_EACH (cell, run->cells) {
        const struct project *project = (*cell)->stack.project;
        const struct graph *graph = &(*cell)->stack.graph;
        AUTO_ERROR struct error error = {0};
        if ((*cell)->row.state == CELL_READY &&
            (!sources_fetch(project, graph, graph->nodes, &error) ||
             (!project->options.locked && !project_write_lock(project, &error))))
            fail_cell(*cell, CELL_FAILED, error.text);
    }
}

static void record_result(struct matrix_report *report, struct cell_run *cell)
{
    const struct stack *stack = &cell->stack;
    if (stack->tasks.builds)
        matrix_report_add_builds(report, &cell->row, &stack->planned->plan, stack->tasks.builds);
    FOR_EACH (task, stack->tasks.all)
        if ((*task)->state != TASK_WAITING)
            cell->row.seconds += (*task)->ended - (*task)->started;
    cell->row.state = stack->failure.text ? CELL_FAILED : CELL_PASSED;
    cell->row.detail = stack->failure.text;
    pipeline_add_failures(report->arena, stack, &cell->row.failures);
    if (!stack->failure.text)
        cell->row.distro_sync = stack->publishing->report.distro_sync;
    if (tasks_failures(report->arena, stack->tasks.all))
        cell->row.detail = text_format(report->arena, "%s\n  options: %s", stack->failure.text,
                                       strings_shell_line(report->arena, cell->row.request));
}

// The folder is emptied first, so that it holds only this run's failures.
static bool copy_failed_logs(const struct matrix_run *run, struct error *error)
{
    const char *folder =
        path_join(run->report.arena, matrix_reports_folder(run->request), FAILED_LOGS);
    if (!tree_remove(folder, error))
        return false;
    FOR_EACH (row, run->report.rows)
        if (!failure_reports_copy_logs((*row)->failures, folder, run->request->runtime->progress,
                                       error))
            return false;
    return true;
}

static bool write_reports(const struct matrix_run *run, struct error *error)
{
    const struct matrix_report *report = &run->report;
    struct arena *arena = report->arena;
    const char *folder = matrix_reports_folder(run->request);
    return file_write(path_join(arena, folder, "junit.xml"), report_junit(report), error) &&
           file_write(path_join(arena, folder, "summary.md"), report_markdown(report), error) &&
           file_write(path_join(arena, folder, "report.html"), report_html(report), error);
}

bool matrix_build_and_publish(struct matrix_run *run, struct error *error)
{
    const struct matrix_request *request = run->request;
    struct arena *arena = request->runtime->arena;
    struct pipeline pipeline = {
        .runtime = request->runtime, .plan = request->plan, .run = request->run};
    pipeline.run.keep_going = true;
    stack_list stacks = {0};
    FOR_EACH (cell, run->cells) {
        const struct project *project = (*cell)->stack.project;
        if ((*cell)->row.state != CELL_READY)
            continue;
        if (project_is_native(project))
            PUSH(arena, stacks, &(*cell)->stack);
        else
            fail_cell(*cell, CELL_SKIPPED,
                      text_format(arena, "it needs a host that is %s", project->target.arch));
    }
    run->report.tasks = pipeline_make(&pipeline, stacks);
    FOR_EACH (cell, run->cells)
        if ((*cell)->row.state == CELL_READY)
            record_result(&run->report, *cell);
    return write_reports(run, error) && copy_failed_logs(run, error);
}

void matrix_close(struct matrix_run *run)
{
    FOR_EACH (cell, run->cells)
        if ((*cell)->own_project.lock)
            lock_close((*cell)->own_project.lock);
    FOR_EACH (group, run->groups)
        project_close(&(*group)->project);
}
