// What a finished run shows about the earlier releases that the lock keeps.
#pragma once

#include "pipeline/run_stage.h"

// Records in the pending lock which dependencies each build links statically, so that a later move
// of one rebuilds it. Fails if a build has taken its code from a kept release.
bool kept_check_static_links(const struct run_input *input, struct error *error);
// Fails if a link's target or a script's interpreter is in a kept release, and not in the shipped
// one.
bool kept_check_paths(const struct run_input *input, struct error *error);
// A "Way out" line, if a failed task has to do with a kept release; else "".
const char *kept_way_out(const struct run_input *input, task_list tasks);
