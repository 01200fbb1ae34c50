#include "matrix/markup.h"
#include "matrix/report.h"

// An indented block stays text whatever it holds, which a fenced one does not.
static void add_block(struct buffer *page, const char *text)
{
    struct arena *arena = page->arena;
    buffer_add(page, "\n    %s\n",
               text_replace(arena, text_replace(arena, text, "\r", ""), "\n", "\n    "));
}

const char *report_markdown(const struct board *board)
{
    struct buffer page = {.arena = board->arena};
    buffer_add(&page,
               "# hpcbuild matrix\n\n%s.\n\n| Cell | Result | Builds | Time |\n|---|---|---|---|\n",
               board_summary(board));
    FOR_EACH (each, board->rows) {
        const struct row *row = *each;
        const char *mark = row->state == CELL_FAILED || row->state == CELL_UNRESOLVED ? "**" : "";
        buffer_add(&page, "| `%s` | %s%s%s | %zu | %s |\n", row->cell->name, mark,
                   cell_state_name(row->state), mark, row->units.count,
                   duration_text(board->arena, row->seconds));
    }
    FOR_EACH (row, board->rows) {
        if (!(*row)->detail)
            continue;
        buffer_add(&page, "\n## `%s`: %s\n", (*row)->cell->name, cell_state_name((*row)->state));
        add_block(&page, text_format(board->arena, "$ %s\n%s", row_command(board->arena, *row),
                                     (*row)->detail));
    }
    return buffer_text(&page);
}
