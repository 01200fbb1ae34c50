// The report's two pictures, as SVG. The page's style sheet colours them.
#pragma once

#include "matrix/board.h"

void chart_graph(struct buffer *page, const struct board *board);
void chart_timeline(struct buffer *page, const struct board *board);
