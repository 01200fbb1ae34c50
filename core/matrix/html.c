#include "matrix/chart.h"
#include "matrix/report_formats.h"
#include "util/markup.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>hpcbuild "
    "matrix</title>\n<style>\n"
    "body { font: 15px system-ui, sans-serif; margin: 2em; color: #1c2128; background: #fff }\n"
    "figure, pre { margin: 0; overflow-x: auto }\n"
    "pre { padding: 1em; background: #f4f5f7 }\n"
    "table { border-spacing: 4px }\n"
    "th, td { padding: .4em .9em; text-align: left; border-radius: 5px }\n"
    "td { background: var(--fill) }\n"
    "a { color: inherit }\n"
    ".passed { --fill: #c9eed2; --edge: #2c7a3f }\n"
    ".failed, .unresolved { --fill: #ffd2cf; --edge: #b3261e }\n"
    ".unresolvable, .skipped { --fill: #fbefc4; --edge: #8a6d00 }\n"
    ".idle { --fill: #e7eaee; --edge: #6b7480 }\n"
    "rect { fill: var(--fill); stroke: var(--edge) }\n"
    "path { fill: none; stroke: #b8bfc8 }\n"
    "text { font-size: 12px }\n"
    ".name { font-weight: 600 }\n"
    "</style>\n<h1>hpcbuild matrix</h1>\n";

static const char *label_of(struct arena *arena, const struct cell *cell, enum axis first,
                            enum axis last)
{
    strings words = {0};
    for (enum axis axis = first; axis <= last; axis++)
        if (*cell->values[axis])
            PUSH(arena, words, cell->values[axis]);
    return markup_escape(arena, strings_join(arena, words, " "));
}

static void add_result(struct buffer *page, const struct row *row)
{
    if (!row) {
        buffer_add(page, "<td></td>");
        return;
    }
    const char *state = cell_state_name(row->state),
               *name = markup_escape(page->arena, row->cell->name);
    buffer_add(page, "<td class=\"%s\" title=\"%s\">", state, name);
    if (row->detail)
        buffer_add(page, "<a href=\"#%s\">%s</a></td>", name, state);
    else
        buffer_add(page, "%s</td>", state);
}

// Each line of the grid is a variant with its features and versions. Each column is a sandbox and
// an architecture.
static void add_grid(struct buffer *page, const struct matrix_report *report)
{
    struct arena *arena = page->arena;
    strings lines = {0}, columns = {0};
    struct map rows = {0};
    FOR_EACH (row, report->rows) {
        const char *line = label_of(arena, (*row)->cell, AXIS_VARIANT, AXIS_VERSIONS),
                   *column = label_of(arena, (*row)->cell, AXIS_SANDBOX, AXIS_ARCHITECTURE);
        strings_add_once(arena, &lines, line);
        strings_add_once(arena, &columns, column);
        map_put(arena, &rows, text_format(arena, "%s/%s", line, column), *row);
    }
    buffer_add(page, "<h2>Cells</h2>\n<figure><table>\n<tr><td></td>");
    FOR_EACH (column, columns)
        buffer_add(page, "<th scope=\"col\">%s</th>", *column);
    FOR_EACH (line, lines) {
        buffer_add(page, "</tr>\n<tr><th scope=\"row\">%s</th>", *line);
        FOR_EACH (column, columns)
            add_result(page, map_get(&rows, text_format(arena, "%s/%s", *line, *column)));
    }
    buffer_add(page, "</tr>\n</table></figure>\n");
}

// Shows the command and the message of each cell that failed, or else of each that was left out.
static void add_details(struct buffer *page, const struct matrix_report *report, bool failures,
                        const char *title)
{
    struct arena *arena = page->arena;
    FOR_EACH (each, report->rows) {
        const struct row *row = *each;
        if (!row->detail || failures != cell_state_is_failure(row->state))
            continue;
        const char *name = markup_escape(arena, row->cell->name);
        buffer_add(page, "%s<h3 id=\"%s\">%s: %s</h3>\n<pre>$ %s\n%s</pre>\n", title, name, name,
                   cell_state_name(row->state), markup_escape(arena, row_command(arena, row)),
                   markup_escape(arena, row->detail));
        title = "";
    }
}

const char *report_html(const struct matrix_report *report)
{
    struct buffer page = {.arena = report->arena};
    buffer_add(&page, "%s<p>%s.</p>\n", head, matrix_report_summary(report));
    add_grid(&page, report);
    add_details(&page, report, true, "<h2>Failures</h2>\n");
    FOR_EACH (row, report->rows)
        if ((*row)->distro_sync)
            buffer_add(&page, "<h2>%s: " DISTRO_SYNC_TITLE "</h2>\n<pre>%s</pre>\n",
                       markup_escape(page.arena, (*row)->cell->name),
                       markup_escape(page.arena, (*row)->distro_sync));
    buffer_add(&page, "<h2>Builds</h2>\n<figure>");
    chart_graph(&page, report);
    buffer_add(&page, "</figure>\n<h2>Timeline</h2>\n<figure>");
    chart_timeline(&page, report);
    buffer_add(&page, "</figure>\n");
    add_details(&page, report, false, "<h2>Not built</h2>\n");
    buffer_add(&page, "</html>\n");
    return buffer_text(&page);
}
