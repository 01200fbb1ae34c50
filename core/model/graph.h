// The answer of `resolve`: one version and one set of features for each package.
#pragma once

#include "model/identity.h"
#include "model/recipe.h"
#include "model/request.h"

struct edge {
    struct node *node;                 // the dependency
    VECTOR(const struct rule *) rules; // each `depends` on it that applies, in the recipe's order
    bool among_slots; // the package has slots, whether or not this edge ends at one
    // The package has slots, and one of the rules says `each`. The dependent then has such an edge
    // to every slot that fits.
    bool each;
};

enum advisory_state {
    ADVISORY_OPEN,
    ADVISORY_FIXED,
    ADVISORY_ACCEPTED,
    ADVISORY_UNKNOWN, // the node is an external of unknown version, and some versions are affected
};

// An advisory that applies to a node.
struct node_advisory {
    const struct advisory *advisory;
    enum advisory_state state;
    const struct patch *patch;           // if the advisory is fixed
    const struct acceptance *acceptance; // if it is accepted
};
typedef VECTOR(struct node_advisory) advisory_list;

// A release, and the versions from which a node may move up to it.
struct upgrade_target {
    const char *version;
    version_range from;
    const char *because; // NULL if no rule gives a reason
    strings barred_by;   // the names of the advisories that keep the release from being published
};
typedef VECTOR(struct upgrade_target) upgrade_targets;

struct node {
    struct identity identity;
    // These four are made from the identity.
    const char *id;
    const char *rpm_name; // NULL for an external that no RPM supplies
    struct module module; // without a name for an external, and for a package in /usr
    struct layout layout;

    size_t index; // in graph.nodes
    const struct recipe *recipe;
    const struct release *release;   // NULL for an external
    const struct external *external; // NULL if hpcbuild builds the node
    const struct compiler *compiler; // never NULL; the build root's gcc has no name
    // For an external of unknown version, `range` holds the versions that would do, and `version`
    // is one of them.
    const char *version;
    version_range range;
    settings features; // every feature that this version declares, sorted
    VECTOR(struct edge) edges;
    bool root; // the request names this node
    // If the base owns this node, the node that it is a copy of, in the base's own graph.
    const struct node *in_base;
    const struct node *built_against; // the older release that dependents compile against, or NULL
    // The earlier release that the lock keeps for dependents, or NULL. That node is also
    // `built_against`, and in the graph, if anything may be built against it.
    const struct node *kept;
    const struct node *kept_for; // of such an earlier release, the shipped node; else NULL
    const char *why_not_kept;    // why the lock's earlier release no longer serves; or NULL
    const char *why_not_newest;  // one line, or NULL
    int epoch;                   // of the RPM
    const struct package_setting *setting; // what the variant's `package` says; never NULL
    // The node has the name or the prefix of a system package, so only one copy can be installed.
    bool replaces_system;
    const struct target *target;
    advisory_list advisories; // none for a release that is only built against
};
typedef VECTOR(struct node *) node_list;

struct graph {
    const struct request *request;
    node_list nodes; // dependencies first
};

struct node *graph_find(const struct graph *graph, const char *id); // or NULL
// The shipped nodes that a name or an id means. A bare name means every node of the package.
node_list graph_find_named(struct arena *arena, const struct graph *graph, const char *name);
// The first shipped node that a spec is about, whatever range or features it asks for; or NULL.
struct node *graph_find_spec(const struct graph *graph, const struct spec *spec);
// Whether the node fits a spec or a `when`: its name, if it has one, its range, its features and
// its tests of the target and the compiler. A test of a compiler that is still unknown fails.
bool node_matches(const struct node *node, const struct spec *spec);

bool node_is_unbound(const struct node *node); // an external of unknown version
// The node's version, or its range if the node is unbound.
const char *node_version_text(struct arena *arena, const struct node *node);
const char *node_text(struct arena *arena, const struct node *node); // "NAME VERSION +FEATURE"
// The `advisory` text of this version's release, even if the node is an external; or NULL.
const char *node_release_warning(const struct node *node);
bool node_uses_fortran(const struct node *node);  // its recipe says `system "fortran"`
const char *node_libdir(const struct node *node); // "lib", or the variant's choice
// Turns a path in the node's prefix into the form that recipes use, where the libdir is "lib".
const char *node_recipe_path(struct arena *arena, const struct node *node, const char *path);
// The node that dependents compile against: its older release if it has one, else itself.
const struct node *node_as_compiled(const struct node *node);
// The same for one dependent. A stack may be built against the shipped release of a base's package,
// while the base's own packages are not. Only the result's index belongs to the dependent's graph.
const struct node *node_as_compiled_by(const struct node *dependent, const struct node *node);
bool edge_has_kind(const struct edge *edge, enum edge_kind kind);
bool edge_at_run_time(const struct edge *edge); // true for any kind but "build"

// What a node's build can see: its dependencies, then what they need at run time, each once. The
// `each` edges of dependencies are not followed, here and in node_libraries.
node_list node_closure(struct arena *arena, const struct node *node);
// The nodes that it may link to or open: those reached along "link" and "dlopen" edges alone.
node_list node_libraries(struct arena *arena, const struct node *node);
// The libraries that share a process with the node, and so are in its compiler flags. This is
// node_libraries, less what only the node's `each` edges reach.
node_list node_process(struct arena *arena, const struct node *node);
// The `driver` libraries of the node and of its closure.
strings node_drivers(struct arena *arena, const struct node *node);
