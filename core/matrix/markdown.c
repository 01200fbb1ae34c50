#include "matrix/report_formats.h"
#include "util/markup.h"

// The block is indented, not fenced, because a fence inside a log would end a fenced block.
static void add_block(struct buffer *page, const char *text)
{
    struct arena *arena = page->arena;
    buffer_add(page, "\n    %s\n",
               text_replace(arena, text_replace(arena, text, "\r", ""), "\n", "\n    "));
}

const char *report_markdown(const struct matrix_report *report)
{
    struct buffer page = {.arena = report->arena};
    buffer_add(&page,
               "# hpcbuild matrix\n\n%s.\n\n| Cell | Result | Builds | Time |\n|---|---|---|---|\n",
               matrix_report_summary(report));
    FOR_EACH (each, report->rows) {
        const struct row *row = *each;
        const char *mark = cell_state_is_failure(row->state) ? "**" : "";
        buffer_add(&page, "| `%s` | %s%s%s | %zu | %s |\n", row->cell->name, mark,
                   cell_state_name(row->state), mark, row->builds.count,
                   duration_text(report->arena, row->seconds));
    }
    FOR_EACH (row, report->rows) {
        if ((*row)->distro_sync) {
            buffer_add(&page, "\n## `%s`: " DISTRO_SYNC_TITLE "\n", (*row)->cell->name);
            add_block(&page, (*row)->distro_sync);
        }
        if (!(*row)->detail)
            continue;
        buffer_add(&page, "\n## `%s`: %s\n", (*row)->cell->name, cell_state_name((*row)->state));
        add_block(&page, text_format(report->arena, "$ %s\n%s", row_command(report->arena, *row),
                                     (*row)->detail));
    }
    return buffer_text(&page);
}
