// The plan: for each node, everything that its build needs.
#pragma once

#include "model/graph.h"
#include "model/root.h"

struct step {
    const char *phase; // "configure", "build"
    const char *script;
};
typedef VECTOR(struct step) step_list;
typedef VECTOR(const struct system_need *) need_list;

struct planned_patch {
    const char *path;   // on this host
    const char *digest; // the SHA-256 that the file had when the build was planned
};

// The file in /build that holds a build's `gcc_specs`. The compiler flags name it by its full path.
#define GCC_SPECS_NAME "hardening.specs"
#define GCC_SPECS_PATH "/build/" GCC_SPECS_NAME

// One node's build. An external has only `node` and `key`, which is its fingerprint.
struct build {
    const struct node *node;
    const char *key;    // the hash of `inputs`
    const char *inputs; // canonical JSON of all that the build receives; see plan/build_key.c
    struct chosen_source source;
    step_list steps;
    strings environment;                          // NAME=VALUE
    VECTOR(const struct planned_patch *) patches; // the steps find the Nth as /build/patches/N
    const char *gcc_specs;                        // the text of GCC_SPECS_PATH, or NULL
    const char *compiler_files; // the fingerprint of its compiler's prefix, or NULL
    need_list system;           // what the build root must have
    const char *entry;          // the build's folder in the store
    const char *tree;           // the stored DESTDIR, inside `entry`
    const char *log;
    mount_list mounts;  // its compiler, and the dependencies that it compiles against
    mount_list shipped; // likewise, as nodes will have them; build_against makes these differ
};

struct cache;

// What becomes of build trees when their steps have stopped.
struct tree_keeping {
    const char *in_home; // the folder for trees in the user's own $HPCBUILD_HOME
    bool move_to_home;   // a kept tree goes there, since `shell` could not reach the scratch folder
    bool keep_all;       // the tree of a build that succeeds is kept too
};

struct plan {
    const struct graph *graph;
    // The base's own plan, or NULL. The builds of the base's nodes are copies of that plan's.
    const struct plan *base;
    const struct build_root *root;
    const char *home;    // $HPCBUILD_HOME
    const char *scratch; // where build trees go
    struct tree_keeping trees;
    bool isolated;
    // The next three fields must not change a build's bytes, so they are in no key.
    const struct cache *cache; // the shared cache, or NULL
    bool ccache;
    strings variations;    // NAME=VALUE, with which `verify` changes the clock and the cores
    struct build **builds; // by node index; NULL for a node that this run leaves out
    VECTOR(const struct recipe *) excluded; // the packages that `without` names
};

// Copies a patch, and fails if the copy is not the patch that the build was planned with.
bool planned_patch_copy(const struct planned_patch *patch, const char *to, struct error *error);

const char *build_prefix_on_host(struct arena *arena, const struct build *build);
// Returns `shipped` plus the build's own prefix, which shows the package as a node has it
// installed.
mount_list build_installed_mounts(struct arena *arena, const struct build *build);
