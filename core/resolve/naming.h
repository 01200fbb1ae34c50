// Each node's RPM name and folders.
#pragma once

#include "model/graph.h"

// For a graph whose flavours are known. Fails if two nodes would share a name.
bool names_assign(struct arena *arena, struct graph *graph, struct error *error);
