// Goes on with a build in its kept tree. The tree may have been edited, so the result has no key,
// and never leaves the tree.
#pragma once

#include "pipeline/failure_report.h"
#include "shell/open_tree.h"

// Runs the steps that are left, then the checks of what they installed, then the audit.
bool retry_in_tree(struct open_tree *tree, int jobs, failure_reports *failures,
                   struct error *error);
