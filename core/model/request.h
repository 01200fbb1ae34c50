// What is asked for: a variant, narrowed or extended by the command line.
#pragma once

#include "model/compiler.h"
#include "model/layout.h"
#include "model/modules.h"
#include "model/network.h"

struct requested_spec {
    struct spec spec; // in `with` and `without`, only a name
    struct origin origin;
    bool pinned;    // given with --pin
    bool exact;     // a bare name means only the node that has no slot and no compiler
    strings spared; // the ids of nodes for which a later file has overridden this constraint
};
typedef VECTOR(struct requested_spec) requested_specs;

// An installed copy that stands in for a build.
struct external {
    const char *name;
    const char *prefix;  // where nodes have the copy; NULL if only a version was given
    const char *from;    // where the build's copy is, if not at `prefix`
    const char *version; // given, probed or locked; NULL while unknown
    const char *rpm;     // the vendor's package name, if not the recipe's
    bool no_rpm;         // `rpm = false`
    int epoch;
    struct origin origin;
    // Set by external_probe.
    const char *place;    // `from` or `prefix`, as a path on the host or in the pinned build root
    const char *found_in; // the folder that was read on this host; NULL if none was
    struct layout layout;
    strings files;     // the files and folders of the copy, on the host
    mount_list mounts; // what a sandbox must bind to show them
};

// What a variant's `package` word says about how one package is shipped.
struct package_setting {
    const char *package;
    const char *name, *prefix; // NULL keeps the usual name or prefix
    const char *libdir;        // the library folder's name within the prefix, or NULL
    int release_min, epoch;
    int uid;      // of the package's account; 0 lets each node choose
    bool restart; // restart running services after an upgrade
    strings provides, obsoletes;
    struct origin origin;
};

// A package that a node has installed, under its own name or a name that it provides.
struct installed_version {
    const char *rpm_name, *version;
    int epoch;
};

// Nodes that have the same packages.
struct node_class {
    const char *name;
    const char *inventory; // absolute
    strings repositories;  // the folders or URLs that these nodes have enabled
    strings install;       // RPM names; none means the whole stack
    struct origin origin;
    VECTOR(struct installed_version) installed; // set by class_versions_read
};

// A variant's `accept`: the site runs a node although this advisory applies to it.
struct acceptance {
    const char *advisory, *because;
    struct origin origin;
};

struct locked_version {
    const char *name, *version; // `name` is a node's id
};

// The slot that an edge took.
struct locked_slot {
    const char *from;    // the dependent's id
    const char *package; // the dependency's name
    const char *slot;    // NULL for the node that has no slot
};

// Where both give one, the command line's `externals`, `with` and `without` replace the variant's.
struct request {
    const char *variant; // "generic" without one
    const char *summary;
    const char *vendor;    // of every RPM, or NULL
    const char *builds_on; // the name of the base, or NULL
    struct origin builds_on_origin;
    const struct graph *base; // the base's answer, which resolving takes as fixed; or NULL
    // The oldest CPU to build for, as in "x86-64-v2"; NULL for the architecture's oldest.
    const char *cpu;
    struct target target;
    requested_specs roots, constraints, with, without;
    requested_specs build_against;
    VECTOR(struct node_class) classes;
    VECTOR(struct external) externals;
    compiler_list compilers;       // those that the variant declares
    struct compiler root_compiler; // the build root's gcc, which builds every other node
    VECTOR(struct package_setting) packages;
    struct network_policy network;
    struct module_scheme modules;
    VECTOR(struct acceptance) accepted;
    VECTOR(struct locked_version) locked; // sorted by name
    VECTOR(struct locked_slot) locked_slots;
    // The names or ids of packages whose newest release is preferred to their locked version.
    strings updates;
};

// Adds a `with` or a `without`. It replaces the opposite word from another file; both in one file
// is an error.
bool request_switch(struct arena *arena, struct request *request, const char *name, bool on,
                    struct origin origin, struct error *error);
// The request's external of this name, which is added if there is none.
struct external *request_external(struct arena *arena, struct request *request, const char *name);
// The declared compiler of this name, or NULL. A NULL name gives the build root's gcc.
struct compiler *request_compiler(const struct request *request, const char *name);
// A copy whose specs, externals, compilers, package settings and locked versions can be changed
// without changing the original.
struct request request_copy(struct arena *arena, const struct request *request);
// Lets `spec` override what other files asked of the same node. Their specs lose their range if
// `spec` has one, and lose each feature that `spec` names. `is_root` tells a root from a
// constraint.
void request_override(struct arena *arena, struct request *request, const struct spec *spec,
                      bool is_root, struct origin origin);
