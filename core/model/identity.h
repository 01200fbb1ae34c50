// What tells a node from every other node. Its id and all of its names are made from this.
#pragma once

#include "model/spec.h"

// The end of the id of a node that is only there to be built against.
#define BUILD_ONLY_MARK "@build"

struct identity {
    const char *package;  // the recipe's name
    const char *slot;     // the series of versions, as in "4.1"; or NULL
    const char *compiler; // the declared compiler's name; NULL for the build root's gcc
    const char *variant;  // the variant that owns the node
    // How the node's features, or its dependencies', differ from the variant's own. Sorted.
    strings flavour;
    bool build_only; // an older release that dependents compile against, and that is not packaged
};

// Unique among one variant's nodes: "ucx", "app:5%intel", or "ucx@build".
const char *identity_id(struct arena *arena, const struct identity *identity);
// The id as it is spelled in the names of RPMs, folders and files: "ucx", or "app5-intel".
const char *identity_stem(struct arena *arena, const struct identity *identity);
// "ucx-site", or "ucx-site_cuda" for a flavour. `chosen` is the variant's own name for it, or NULL.
const char *identity_rpm_name(struct arena *arena, const struct identity *identity,
                              const char *chosen);
// "/opt/hpcbuild/site/ucx", or ".../ucx_cuda". `chosen` is the variant's own prefix for it, or
// NULL.
const char *identity_prefix(struct arena *arena, const struct identity *identity,
                            const char *chosen);
// "ucx/site", or "ucx/site_cuda".
const char *identity_module_name(struct arena *arena, const struct identity *identity);

// The package's name in an id: "app" in "app:5%intel".
const char *id_package(struct arena *arena, const char *id);
// The identity, with no variant, of the node that has exactly the spec's name, slot and compiler.
struct identity spec_identity(const struct spec *spec);
// The spec with this name, slot and compiler, which any version and features fit.
struct spec identity_spec(const struct identity *identity);
// The versions of the slot; any version if there is no slot.
version_range identity_series(struct arena *arena, const struct identity *identity);
// Whether the spec is about this node, whatever it asks of it. A bare name is about every node of
// the package, an id is about one node, and a `when` is about any node.
bool identity_matches(const struct identity *identity, const struct spec *spec);
// The same for a name or an id that is held as text.
bool identity_is_named(const struct identity *identity, const char *name);
// Whether one of the names or ids means this node. A node that is not shipped is never meant.
bool identity_is_among(const struct identity *identity, strings names);
// Whether a constraint binds this node. A bare name binds only the slots that its range overlaps.
bool identity_is_bound_by(const struct identity *identity, const struct spec *constraint);

const char *flavour_suffix(struct arena *arena, strings flavour); // "_a_b", or ""
