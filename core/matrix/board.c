#include "matrix/board.h"

#include "util/json.h"

const char *cell_state_name(enum cell_state state)
{
    static const char *const names[] = {"ready",      "passed",       "failed",
                                        "unresolved", "unresolvable", "skipped"};
    return names[state];
}

const char *unit_outcome(const struct unit *unit)
{
    return unit->task ? task_outcome(unit->task) : unit->cached ? "cached" : "to build";
}

static void add_input(struct board *board, struct unit *unit, const struct job *job)
{
    struct unit *input = job->entry ? map_get(&board->by_key, job->key) : NULL;
    if (!input)
        return;
    PUSH(board->arena, unit->inputs, input);
    if (input->depth >= unit->depth)
        unit->depth = input->depth + 1;
}

static struct unit *add_unit(struct board *board, const struct plan *plan, const struct job *job)
{
    struct unit *unit = NEW(board->arena, struct unit);
    *unit = (struct unit){.key = job->key,
                          .id = job->node->id,
                          .version = job->node->version,
                          .entry = job->entry,
                          .number = board->units.count + 1};
    FOR_EACH (edge, job->node->edges) {
        add_input(board, unit, plan->jobs[edge->node->index]);
        if (edge->node->against)
            add_input(board, unit, plan->jobs[edge->node->against->index]);
    }
    PUSH(board->arena, board->units, unit);
    map_put(board->arena, &board->by_key, unit->key, unit);
    return unit;
}

void board_add_builds(struct board *board, struct row *row, const struct plan *plan,
                      struct task **tasks)
{
    FOR_EACH (node, plan->graph->nodes) {
        const struct job *job = plan->jobs[(*node)->index];
        if (!job || !job->entry)
            continue;
        struct unit *unit = map_get(&board->by_key, job->key);
        unit = unit ? unit : add_unit(board, plan, job);
        if (!unit->row || row->cell->tags.count < unit->row->cell->tags.count)
            unit->row = row;
        if (tasks && !unit->task)
            unit->task = tasks[(*node)->index];
        unit->cached = tasks && !unit->task;
        unit->users++;
        PUSH(board->arena, row->units, unit);
    }
}

bool board_passes(const struct board *board)
{
    FOR_EACH (row, board->rows)
        if ((*row)->state == CELL_FAILED || (*row)->state == CELL_UNRESOLVED)
            return false;
    return true;
}

static size_t count_cached(const struct board *board)
{
    size_t count = 0;
    FOR_EACH (unit, board->units)
        count += (*unit)->cached;
    return count;
}

const char *board_summary(const struct board *board)
{
    size_t counts[CELL_STATE_COUNT] = {0}, uses = 0;
    strings states = {0};
    FOR_EACH (row, board->rows) {
        counts[(*row)->state]++;
        uses += (*row)->units.count;
    }
    for (enum cell_state state = 0; state < CELL_STATE_COUNT; state++)
        if (counts[state])
            PUSH(board->arena, states,
                 text_format(board->arena, "%zu %s", counts[state], cell_state_name(state)));
    if (!board->rows.count)
        return "no cell is left";
    return text_format(board->arena, "%zu %s: %s; %zu distinct builds of %zu, %zu cached",
                       board->rows.count, board->rows.count == 1 ? "cell" : "cells",
                       strings_join(board->arena, states, ", "), board->units.count, uses,
                       count_cached(board));
}

const char *row_command(struct arena *arena, const struct row *row)
{
    return text_format(arena, "hpcbuild rpm %s%s%s", strings_shell_line(arena, row->request),
                       row->out ? " --out " : "", row->out ? text_shell_word(arena, row->out) : "");
}

static json_t *keys_of(struct unit *const *units, size_t count)
{
    json_t *keys = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(keys, json_string(units[i]->key));
    return keys;
}

static json_t *row_json(struct arena *arena, const struct row *row)
{
    json_t *entry = json_pack("{ss ss so so}", "name", row->cell->name, "status",
                              cell_state_name(row->state), "tags", json_strings(row->cell->tags),
                              "builds", keys_of(row->units.items, row->units.count));
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        json_set_text(entry, axis_name(axis), row->cell->values[axis]);
    json_set_text(entry, "command", row_command(arena, row));
    json_set_text(entry, "repository", row->repository);
    json_set_text(entry, "detail", row->detail);
    return entry;
}

json_t *board_json(const struct board *board)
{
    json_t *cells = json_array(), *builds = json_array();
    FOR_EACH (row, board->rows)
        json_array_append_new(cells, row_json(board->arena, *row));
    FOR_EACH (each, board->units) {
        const struct unit *unit = *each;
        json_array_append_new(builds, json_pack("{ss ss ss ss sb si so}", "key", unit->key, "id",
                                                unit->id, "version", unit->version, "status",
                                                unit_outcome(unit), "cached", unit->cached, "cells",
                                                (int)unit->users, "depends",
                                                keys_of(unit->inputs.items, unit->inputs.count)));
    }
    return json_pack("{ss so so}", "matrix", board->file, "cells", cells, "builds", builds);
}
