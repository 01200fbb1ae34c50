// Writes CI jobs in the syntax of each CI server.
#pragma once

#include "matrix/ci_config.h"

// `enterprise` is for GitHub Enterprise Server, which has only the older artifact actions.
const char *ci_github(const struct ci_config *config, bool enterprise);
const char *ci_gitlab(const struct ci_config *config);
// What the author of a GitLab pipeline must see to on the server, a sentence each.
strings ci_gitlab_warnings(const struct ci_config *config, const struct matrix_report *report,
                           const char *host_arch);
// How to keep other branches off the release runner, which a CI file cannot do.
const char *ci_release_runner_advice(bool gitlab);
