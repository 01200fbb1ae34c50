// A variant's lock. Most calls read or change the section of one target, which lock_select chooses.
// Changes stay in memory until lock_write.
#pragma once

#include "model/changelog.h"
#include "model/plan.h"

struct lock;

// The last release of a source package: VERSION-NUMBER.hKEY.DIST.
struct locked_release {
    const char *version, *key;
    int number;
    const char *digest;            // of its RPMs; NULL in a lock of format 1
    strings subpackages;           // the names of its binary RPMs, besides the main one
    strings published_subpackages; // as in struct source_package
    changelog_entries changelog;   // as in struct source_package
};

// A pinned build root, as it was last used.
struct locked_root {
    const char *description, *tarball; // a hash of each
    strings packages;                  // "NAME VERSION"
};

// A recipe repository's pin.
struct locked_recipes {
    const char *ref; // the branch or tag that was asked for; NULL if a commit was
    const char *commit;
};

struct recipes_move {
    const char *url;
    const char *from, *to; // commits; NULL where the repository is not pinned
};
typedef VECTOR(struct recipes_move) recipes_moves;

// A missing file gives an empty lock. With a NULL path, the lock is never written. NULL on failure.
struct lock *lock_read(struct arena *arena, const char *path, const char *variant,
                       struct error *error);
// Only the calls about recipes may come before this one.
void lock_select(struct lock *lock, const struct target *target);
// Opens a second lock at `path`, and gives it the first lock's recipes and build roots. If its file
// is new, it also starts with the first lock's packages. NULL on failure.
struct lock *lock_fork(const struct lock *lock, const char *path, struct error *error);
void lock_close(struct lock *lock);
bool lock_write(const struct lock *lock, struct error *error); // only if it changed
const char *lock_text(struct arena *arena, const struct lock *lock);
// The text for a published copy, in which a recipe repository on this host has only its name.
const char *lock_public_text(struct arena *arena, const struct lock *lock);
// Fails if the file is another variant's lock, as lock_write would.
bool lock_check_variant(const struct lock *lock, struct error *error);
// Fails if the lock has changes, and lock_write could not write them.
bool lock_check_writable(const struct lock *lock, struct error *error);
const char *lock_path(const struct lock *lock);      // NULL if the lock has no file
strings lock_other_targets(const struct lock *lock); // each as DIST-ARCH

// Fills in request->locked, and the version of each external that was not read on this host.
void lock_prefer(const struct lock *lock, struct request *request);
// The result is NULL if the lock has none, and lasts only until the lock next changes.
const char *lock_compiler_version(const struct lock *lock, const struct compiler *compiler);
// Gives a compiler that was not probed the locked family and version, unless the variant gave a
// version.
void lock_prefer_compiler(const struct lock *lock, struct compiler *compiler);
// For --locked: fails if the graph has a version or source that the lock lacks.
bool lock_covers(const struct lock *lock, const struct graph *graph, struct error *error);

const char *lock_version(const struct lock *lock, const struct node *node); // NULL if none
const char *lock_source(const struct lock *lock, const struct node *node);  // its digest, or NULL
// The digest of the recipe's `source` of this name, or NULL.
const char *lock_second_source(const struct lock *lock, const struct node *node, const char *name);
// Whether the lock names a source for this version, and the recipe no longer lists it.
bool lock_source_is_stale(const struct lock *lock, const struct node *node);
// The earlier release that the lock keeps for the node's dependents, or NULL. The calls about
// sources and recipes take that release's node too.
const char *lock_kept_version(const struct lock *lock, const struct node *node);
// The features of the node's locked or kept release of this version.
settings lock_features(const struct lock *lock, const struct node *node, const char *version);
const char *lock_recipe(const struct lock *lock, const struct node *node); // its digest, or NULL
// Whether the node's last published build had code of the provider in its own files.
bool lock_links_statically(const struct lock *lock, const struct node *node,
                           const struct node *provider);
void lock_record_graph(struct lock *lock, const struct graph *graph);
void lock_record_source(struct lock *lock, const struct node *node,
                        const struct chosen_source *chosen);
void lock_record_second_sources(struct lock *lock, const struct node *node,
                                const struct chosen_source *first);

// These two need a node that is recorded.
void lock_record_recipe(struct lock *lock, const struct node *node, const char *digest);
void lock_record_static_links(struct lock *lock, const struct node *node, node_list providers);

struct locked_release lock_release(const struct lock *lock, const char *rpm_name); // zeroed if none
void lock_record_release(struct lock *lock, const char *rpm_name, struct locked_release release);

struct locked_root lock_root(const struct lock *lock, const char *sandbox); // zeroed if none
void lock_record_root(struct lock *lock, const char *sandbox, struct locked_root root);

struct locked_recipes lock_recipes(const struct lock *lock, const char *url); // zeroed if none
void lock_record_recipes(struct lock *lock, const char *url, struct locked_recipes recipes);
// The repositories that the lock pins and this run has not recorded, each as URL#REF.
strings lock_unused_recipes(const struct lock *lock);
void lock_drop_unused_recipes(struct lock *lock);
recipes_moves lock_recipes_moves(const struct lock *lock); // the changes not yet written
strings lock_version_moves(const struct lock *lock);       // likewise, as "NAME OLD -> NEW"
