// Dependents stay: when a provider moves within every range, they go on being built against the
// release that the lock had, and so keep their keys.
#pragma once

#include "pipeline/project.h"

// The providers whose dependents are rebuilt, although they could stay.
struct rebuild_options {
    strings named; // names or ids
    bool moved;    // each provider whose version differs from the lock's
    bool all;
};

// Sets `kept` and `built_against` of the graph's providers, or `why_not_kept`, and adds the earlier
// releases to the graph. A release that nothing in the graph is built against is added only to the
// graph of a base, since the stack above may need it.
void kept_releases_add(const struct project *project, const struct rebuild_options *rebuild,
                       bool is_base, struct graph *graph);
