#include "cli/matrix/running.h"

#include "build/packaging.h"
#include "cli/execution.h"
#include "cli/sources.h"
#include "package/rpmbuild.h"

void running_fetch(struct matrix_survey *survey)
{
    FOR_EACH (each, survey->cells) {
        struct cell_work *cell = *each;
        AUTO_ERROR struct error error = {0};
        struct chosen_source *sources;
        if (cell->row.state == CELL_READY &&
            (!sources_fetch(&cell->session, cell->session.graph.nodes, &sources, &error) ||
             !sources_write_lock(&cell->session, &error)))
            cell_fail(cell, &error);
    }
}

// A library can cross an ABI break only if all the flavours that use it move in one run.
static strings others_rpm_names(const struct matrix_survey *survey, const struct cell_work *cell)
{
    strings names = {0};
    FOR_EACH (other, survey->cells)
        if (*other != cell && (*other)->row.state == CELL_READY &&
            text_equal((*other)->row.repository, cell->row.repository))
            FOR_EACH (node, (*other)->session.graph.nodes)
                if (!(*node)->external)
                    strings_add_once(survey->board.arena, &names, (*node)->rpm_name);
    return names;
}

static bool enter(struct cell_work *cell, struct agenda *agenda, struct error *error)
{
    struct session *session = &cell->session;
    struct building *building = &cell->building;
    size_t before = agenda->tasks.count;
    if (!examination_make(session, &building->examination, error))
        return false;
    examination_require_packaging(session, &building->examination);
    if (!building_plan(session, building, error) ||
        !publishing_prepare(session, building, &cell->publishing, error) ||
        !building_list(session, building, agenda, error))
        return false;
    packaging_tasks(agenda, &building->plan, cell->publishing.edition.bundles);
    for (size_t i = before; i < agenda->tasks.count; i++)
        agenda->tasks.items[i]->subject = text_format(session->arena, "%s/%s", cell->row.cell->name,
                                                      agenda->tasks.items[i]->subject);
    return true;
}

static task_list tasks_of(const struct cell_work *cell, const struct agenda *agenda)
{
    struct arena *arena = agenda->arena;
    const struct plan *plan = &cell->building.plan;
    task_list tasks = {0};
    FOR_EACH (node, plan->graph->nodes)
        if (cell->building.tasks[(*node)->index])
            PUSH(arena, tasks, cell->building.tasks[(*node)->index]);
    FOR_EACH (bundle, cell->publishing.edition.bundles) {
        struct task *task = agenda_find(agenda, rpmbuild_entry(arena, plan, *bundle));
        if (task)
            PUSH(arena, tasks, task);
    }
    return tasks;
}

// `stop` says why the run ended, for a cell whose own tasks do not.
static bool conclude(struct cell_work *cell, const struct agenda *agenda, const char *stop,
                     struct error *error)
{
    task_list tasks = tasks_of(cell, agenda);
    const char *failures = tasks_failures(agenda->arena, tasks);
    bool done = true;
    FOR_EACH (task, tasks) {
        cell->row.seconds += (*task)->state == TASK_WAITING ? 0 : (*task)->ended - (*task)->started;
        done = done && (*task)->state == TASK_DONE;
    }
    if (!done && failures)
        return error_set(error, ERROR_FAILED, "%s\n  options: %s", failures,
                         strings_shell_line(agenda->arena, cell->row.request));
    return done || error_set(error, ERROR_FAILED, "%s", stop);
}

static void publish(struct matrix_survey *survey)
{
    FOR_EACH (each, survey->cells) {
        struct cell_work *cell = *each;
        AUTO_ERROR struct error error = {0};
        if (cell->row.state != CELL_READY)
            continue;
        cell->publishing.coming = others_rpm_names(survey, cell);
        if (publishing_run(&cell->session, &cell->building, &cell->publishing, &error))
            cell->row.state = CELL_PASSED;
        else
            cell_fail(cell, &error);
    }
}

void running_build(struct session *session, struct matrix_survey *survey)
{
    struct agenda agenda = {.arena = session->arena};
    AUTO_ERROR struct error error = {0};
    AUTO_ERROR struct error stop = {0};
    FOR_EACH (each, survey->cells) {
        struct cell_work *cell = *each;
        if (cell->row.state != CELL_READY)
            continue;
        cell->publishing.coming = others_rpm_names(survey, cell);
        if (!session_is_native(&cell->session)) {
            cell->row.state = CELL_SKIPPED;
            cell->row.detail = text_format(session->arena, "it needs a host that is %s",
                                           cell->session.target.arch);
        } else if (enter(cell, &agenda, &error)) {
            board_add_builds(&survey->board, &cell->row, &cell->building.plan,
                             cell->building.tasks);
        } else {
            cell_fail(cell, &error);
        }
    }
    session->options.keep_going = true;
    execution_run(session, &agenda, &stop);
    survey->board.tasks = agenda.tasks;
    FOR_EACH (cell, survey->cells)
        if ((*cell)->row.state == CELL_READY && !conclude(*cell, &agenda, stop.text, &error))
            cell_fail(*cell, &error);
    publish(survey);
}
