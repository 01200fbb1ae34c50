#include "matrix/matrix_report.h"

#include "util/json.h"

const char *cell_state_name(enum cell_state state)
{
    static const char *const names[] = {"ready",      "passed",       "failed",
                                        "unresolved", "unresolvable", "skipped"};
    return names[state];
}

bool cell_state_is_failure(enum cell_state state)
{
    return state == CELL_FAILED || state == CELL_UNRESOLVED;
}

const char *matrix_build_outcome(const struct matrix_build *build)
{
    return build->task ? task_outcome(build->task) : build->cached ? "cached" : "to build";
}

static void add_input(struct matrix_report *report, struct matrix_build *build,
                      const struct build *planned)
{
    struct matrix_build *input = planned->entry ? map_get(&report->by_key, planned->key) : NULL;
    if (!input)
        return;
    PUSH(report->arena, build->inputs, input);
    if (input->depth >= build->depth)
        build->depth = input->depth + 1;
}

static struct matrix_build *add_build(struct matrix_report *report, const struct plan *plan,
                                      const struct build *planned)
{
    struct matrix_build *build = NEW(report->arena, struct matrix_build);
    *build = (struct matrix_build){.key = planned->key,
                                   .id = planned->node->id,
                                   .version = planned->node->version,
                                   .entry = planned->entry,
                                   .number = report->builds.count + 1};
    FOR_EACH (edge, planned->node->edges) {
        add_input(report, build, plan->builds[edge->node->index]);
        size_t compiled = node_as_compiled_by(planned->node, edge->node)->index;
        if (compiled != edge->node->index)
            add_input(report, build, plan->builds[compiled]);
    }
    PUSH(report->arena, report->builds, build);
    map_put(report->arena, &report->by_key, build->key, build);
    return build;
}

void matrix_report_add_builds(struct matrix_report *report, struct row *row,
                              const struct plan *plan, struct task **tasks)
{
    FOR_EACH (node, plan->graph->nodes) {
        const struct build *planned = plan->builds[(*node)->index];
        if (!planned || !planned->entry)
            continue;
        struct matrix_build *build = map_get(&report->by_key, planned->key);
        build = build ? build : add_build(report, plan, planned);
        if (!build->row || row->cell->tags.count < build->row->cell->tags.count)
            build->row = row;
        if (tasks && !build->task)
            build->task = tasks[(*node)->index];
        build->cached = tasks && !build->task;
        build->cell_count++;
        PUSH(report->arena, row->builds, build);
    }
}

bool matrix_report_passes(const struct matrix_report *report)
{
    FOR_EACH (row, report->rows)
        if (cell_state_is_failure((*row)->state))
            return false;
    return true;
}

static size_t count_cached(const struct matrix_report *report)
{
    size_t count = 0;
    FOR_EACH (build, report->builds)
        count += (*build)->cached;
    return count;
}

const char *matrix_report_summary(const struct matrix_report *report)
{
    size_t counts[CELL_STATE_COUNT] = {0}, uses = 0;
    strings states = {0};
    FOR_EACH (row, report->rows) {
        counts[(*row)->state]++;
        uses += (*row)->builds.count;
    }
    for (enum cell_state state = 0; state < CELL_STATE_COUNT; state++)
        if (counts[state])
            PUSH(report->arena, states,
                 text_format(report->arena, "%zu %s", counts[state], cell_state_name(state)));
    if (!report->rows.count)
        return "no cell is left";
    return text_format(report->arena, "%zu %s: %s; %zu distinct builds of %zu, %zu cached",
                       report->rows.count, report->rows.count == 1 ? "cell" : "cells",
                       strings_join(report->arena, states, ", "), report->builds.count, uses,
                       count_cached(report));
}

const char *row_command(struct arena *arena, const struct row *row)
{
    return text_format(arena, "hpcbuild rpm %s%s%s", strings_shell_line(arena, row->request),
                       row->out ? " --out " : "", row->out ? text_shell_word(arena, row->out) : "");
}

static json_t *keys_of(struct matrix_build *const *builds, size_t count)
{
    json_t *keys = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(keys, json_string(builds[i]->key));
    return keys;
}

static json_t *row_json(struct arena *arena, const struct row *row)
{
    json_t *entry = json_pack("{ss ss so so}", "name", row->cell->name, "status",
                              cell_state_name(row->state), "tags", json_strings(row->cell->tags),
                              "builds", keys_of(row->builds.items, row->builds.count));
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        json_set_text(entry, axis_name(axis), row->cell->values[axis]);
    json_set_text(entry, "command", row_command(arena, row));
    json_set_text(entry, "repository", row->repository);
    json_set_text(entry, "distro_sync", row->distro_sync);
    json_set_text(entry, "detail", row->detail);
    json_object_set_new(entry, "failures", failure_reports_json(row->failures));
    return entry;
}

json_t *matrix_report_json(const struct matrix_report *report)
{
    json_t *cells = json_array(), *builds = json_array();
    FOR_EACH (row, report->rows)
        json_array_append_new(cells, row_json(report->arena, *row));
    FOR_EACH (each, report->builds) {
        const struct matrix_build *build = *each;
        json_array_append_new(
            builds, json_pack("{ss ss ss ss sb si so}", "key", build->key, "id", build->id,
                              "version", build->version, "status", matrix_build_outcome(build),
                              "cached", build->cached, "cells", (int)build->cell_count, "depends",
                              keys_of(build->inputs.items, build->inputs.count)));
    }
    return json_pack("{ss so so}", "matrix", report->file, "cells", cells, "builds", builds);
}
