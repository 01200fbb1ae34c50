// Works out which system packages a run needs, and which of them the host or build root lacks.
#pragma once

#include "doctor/doctor.h"
#include "pipeline/project.h"

struct plan_options {
    strings only;        // node ids; none means the whole stack
    const char *scratch; // where build trees go; NULL for the home
    bool ccache;
    bool keep_trees;        // keep the trees of builds that succeed too
    bool packaging;         // RPMs will be made, so their tools are needed too
    const char *out;        // the absolute folder that the run publishes in, or NULL
    const char *other_home; // an empty store to build in, for `verify`; NULL for $HPCBUILD_HOME
};

// With a graph that has no nodes, the result describes the host alone.
bool host_needs_gather(const struct project *project, const struct graph *graph,
                       const struct plan_options *options, struct build_host *build_host,
                       struct error *error);
// Adds each of `needs` that the build root lacks to the host's lists of missing packages.
void host_needs_add(const struct project *project, struct build_host *build_host, need_list needs);
