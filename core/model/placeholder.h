// Fills in a recipe's placeholders: {prefix}, {lib}, and a dependency's {NAME.prefix},
// {NAME.include}, {NAME.lib} and {NAME.stubs}.
#pragma once

#include "model/graph.h"

// Other braces, such as the shell's ${X}, stay as they are. NULL on failure.
const char *placeholders_expand(struct arena *arena, const struct node *node, const char *text,
                                struct origin origin, struct error *error);
// The same for a text that is about one dependency. Its package's name then stands for that slot.
const char *placeholders_expand_for(struct arena *arena, const struct node *node,
                                    const struct node *slot, const char *text, struct origin origin,
                                    struct error *error);
