// The RPMs of one spec file, described without reading what was built.
#pragma once

#include "model/plan.h"
#include "network/network.h"

struct requirement {
    const struct edge *edge;
    version_range range;
    strings features; // that the provider must have
};

enum bundle_kind { BUNDLE_BUILD, BUNDLE_SETTINGS, BUNDLE_STACK };

struct bundle {
    enum bundle_kind kind;
    const char *name, *version;
    const char *summary, *description, *license, *homepage; // all but `summary` may be NULL
    long long date;
    int release_min, epoch;
    const struct job *job;      // of a BUNDLE_BUILD
    network_file_list settings; // what BUNDLE_SETTINGS ships, and a build leaves to it
    const char *module;         // its modulefile's NAME/VERSION, or NULL
    strings features;           // those that are on
    strings opened;             // file names that its dependents open
    VECTOR(struct requirement) requirements;
    strings provides, requires, conflicts; // more lines for its main package
    node_list members;                     // of a BUNDLE_STACK
    strings devel_requires;                // of a BUNDLE_STACK
    const char *key;                       // 8 digits of a hash over all of this
    int number;                            // the N of its release, once that is chosen
};
typedef VECTOR(struct bundle *) bundle_list;

// One for each job that is no external, dependencies first, then one for the network settings
// and one that stands for the whole stack.
// `tools` names the versions of what writes the RPMs.
bool bundles_describe(struct arena *arena, const struct plan *plan, strings tools,
                      bundle_list *bundles, struct error *error);
bool bundles_have_settings(bundle_list bundles);
// Whether a package with these capabilities holds settings of any of the graph's nodes.
bool bundle_settings_concern(struct arena *arena, strings capabilities, const struct graph *graph);
struct bundle *bundle_without_settings(struct arena *arena, const struct graph *graph,
                                       const char *name, strings tools);
const char *bundle_release(struct arena *arena, const struct bundle *bundle,
                           const struct target *target); // N.hKEY.DIST
const char *bundle_subject(const struct bundle *bundle); // in progress and reports
