#include "matrix/chart.h"

#include "util/markup.h"

enum { BOX_WIDTH = 190, BOX_HEIGHT = 40, COLUMN = 240, LINE = 52 };
enum { LABEL_WIDTH = 300, BARS_WIDTH = 640, NOTE_WIDTH = 220, BAR_LINE = 22, TICKS = 4 };

static const char *colour_of(const struct task *task)
{
    if (!task)
        return "idle";
    return task->state == TASK_DONE ? "passed" : task->state == TASK_FAILED ? "failed" : "skipped";
}

static void add_box(struct buffer *page, const struct matrix_build *build, int top)
{
    struct arena *arena = page->arena;
    const char *cells = build->cell_count > 1 ? text_format(arena, "%zu cells", build->cell_count)
                                              : build->row->cell->name;
    buffer_add(page,
               "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" class=\"%s\"><title>%s: %.12s, "
               "%s</title>"
               "<rect width=\"100%%\" height=\"100%%\" rx=\"5\"/><text x=\"8\" y=\"16\" "
               "class=\"name\">%s %s</text>"
               "<text x=\"8\" y=\"32\">%s, %s</text></svg>\n",
               build->depth * COLUMN, top, BOX_WIDTH, BOX_HEIGHT, colour_of(build->task),
               markup_escape(arena, build->row->cell->name), build->key,
               matrix_build_outcome(build), markup_escape(arena, build->id),
               markup_escape(arena, build->version), matrix_build_outcome(build),
               markup_escape(arena, cells));
}

void chart_graph(struct buffer *page, const struct matrix_report *report)
{
    int *heights = NEW_ARRAY(page->arena, int, report->builds.count + 1),
        *tops = NEW_ARRAY(page->arena, int, report->builds.count + 1), width = 0, height = 0;
    FOR_EACH (each, report->builds) {
        int depth = (*each)->depth;
        tops[(*each)->number] = heights[depth];
        heights[depth] += LINE;
        height = heights[depth] > height ? heights[depth] : height;
        width = depth * COLUMN + BOX_WIDTH > width ? depth * COLUMN + BOX_WIDTH : width;
    }
    buffer_add(page,
               "<svg width=\"%d\" height=\"%d\" role=\"img\" aria-label=\"The builds, each to the "
               "right of its inputs\">\n",
               width, height);
    FOR_EACH (build, report->builds)
        FOR_EACH (input, (*build)->inputs) {
            int from = (*input)->depth * COLUMN + BOX_WIDTH, to = (*build)->depth * COLUMN,
                start = tops[(*input)->number] + BOX_HEIGHT / 2,
                end = tops[(*build)->number] + BOX_HEIGHT / 2;
            buffer_add(page, "<path d=\"M%d %dC%d %d %d %d %d %d\"/>\n", from, start, from + 30,
                       start, to - 30, end, to, end);
        }
    FOR_EACH (build, report->builds)
        add_box(page, *build, tops[(*build)->number]);
    buffer_add(page, "</svg>\n");
}

static int by_start(const void *left, const void *right)
{
    double one = (*(struct task *const *)left)->started,
           other = (*(struct task *const *)right)->started;
    return (one > other) - (one < other);
}

void chart_timeline(struct buffer *page, const struct matrix_report *report)
{
    struct arena *arena = page->arena;
    task_list tasks = {0};
    double end = 0;
    FOR_EACH (task, report->tasks) {
        if ((*task)->state != TASK_WAITING)
            PUSH(arena, tasks, *task);
        end = (*task)->ended > end ? (*task)->ended : end;
    }
    if (!tasks.count) {
        buffer_add(page, "<p>Nothing had to be built.</p>\n");
        return;
    }
    SORT(tasks, by_start);
    int height = ((int)tasks.count + 1) * BAR_LINE, top = BAR_LINE;
    buffer_add(page,
               "<svg width=\"%d\" height=\"%d\" role=\"img\" aria-label=\"When each task ran\">\n",
               LABEL_WIDTH + BARS_WIDTH + NOTE_WIDTH, height);
    for (int tick = 0; tick <= TICKS; tick++) {
        int left = LABEL_WIDTH + tick * BARS_WIDTH / TICKS;
        buffer_add(
            page,
            "<path d=\"M%d 16V%d\"/><text x=\"%d\" y=\"12\" text-anchor=\"middle\">%s</text>\n",
            left, height, left, duration_text(arena, end * tick / TICKS));
    }
    FOR_EACH (each, tasks) {
        const struct task *task = *each;
        double left = LABEL_WIDTH + task->started / end * BARS_WIDTH,
               width = 1 + (task->ended - task->started) / end * BARS_WIDTH;
        buffer_add(page,
                   "<g class=\"%s\"><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>"
                   "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"16\"/><text x=\"%.1f\" "
                   "y=\"%d\">%s, %s</text></g>\n",
                   colour_of(task), LABEL_WIDTH - 8, top + 12, markup_escape(arena, task->subject),
                   left, top, width, left + width + 6, top + 12, task_outcome(task),
                   duration_text(arena, task->ended - task->started));
        top += BAR_LINE;
    }
    buffer_add(page, "</svg>\n");
}
