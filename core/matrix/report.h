// What a run of the matrix leaves for CI servers and for people.
#pragma once

#include "matrix/board.h"

const char *report_junit(const struct board *board);
const char *report_markdown(const struct board *board);
const char *report_html(const struct board *board); // one page, with no script and nothing to load
