#include "matrix/report_formats.h"
#include "util/markup.h"

#include <string.h>

static const char *element_of(enum cell_state state)
{
    if (state == CELL_PASSED)
        return NULL;
    return cell_state_is_failure(state) ? "failure" : "skipped";
}

const char *report_junit(const struct matrix_report *report)
{
    struct arena *arena = report->arena;
    struct buffer cases = {.arena = arena};
    size_t failures = 0, skipped = 0;
    FOR_EACH (each, report->rows) {
        const struct row *row = *each;
        const char *element = element_of(row->state),
                   *detail = markup_escape(arena, row->detail ? row->detail : "");
        failures += text_equal(element, "failure");
        skipped += text_equal(element, "skipped");
        buffer_add(&cases, "  <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">",
                   row->cell->values[AXIS_VARIANT], markup_escape(arena, row->cell->name),
                   row->seconds);
        if (element)
            buffer_add(&cases, "<%s message=\"%.*s\">%s</%s>", element, (int)strcspn(detail, "\n"),
                       detail, detail, element);
        buffer_add(&cases, "</testcase>\n");
    }
    return text_format(arena,
                       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                       "<testsuite name=\"hpcbuild matrix\" tests=\"%zu\" failures=\"%zu\" "
                       "errors=\"0\" skipped=\"%zu\">\n"
                       "%s</testsuite>\n</testsuites>\n",
                       report->rows.count, failures, skipped, buffer_text(&cases));
}
