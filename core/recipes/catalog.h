// The recipes, variants and sandboxes that a run can use. A file is read when first asked for.
// Where a function fails, the error is an ERROR_INPUT.
#pragma once

#include "model/matrix.h"
#include "model/plan.h"

struct catalog;

// `share` is the folder that holds lua/, sandboxes/ and the bundled recipes/. NULL on failure.
struct catalog *catalog_open(struct arena *arena, const char *share, struct error *error);
void catalog_close(struct catalog *catalog);
// Folders are searched in the order added, before the bundled folder. `shown` is the folder's name
// in messages.
bool catalog_add_folder(struct catalog *catalog, const char *path, const char *shown,
                        struct error *error);
strings catalog_folders(const struct catalog *catalog); // their shown names, in search order
strings catalog_paths(const struct catalog *catalog);   // their absolute paths, in search order

// If there is no such recipe, the error points at `wanted_at`.
const struct recipe *catalog_recipe(struct catalog *catalog, const char *name,
                                    struct origin wanted_at, struct error *error);
bool catalog_has_recipe(const struct catalog *catalog, const char *name);
// Sets the error for a package that has no recipe, with a suggestion. Returns false.
bool catalog_refuse_unknown(struct catalog *catalog, const char *name, struct origin origin,
                            struct error *error);
// True if the variant's file exists, even if a variant may not have that name.
bool catalog_has_variant(const struct catalog *catalog, const char *name);
// Fills in a zeroed request. The variant's amendments apply to every recipe that is asked for
// afterwards, until another variant is read.
bool catalog_variant(struct catalog *catalog, const char *name, struct request *request,
                     struct error *error);
struct build_root *catalog_build_root(struct catalog *catalog, const char *name,
                                      struct error *error);
// A NULL path means ./matrix.lua, or else the first matrix.lua in a recipe folder.
bool catalog_matrix(struct catalog *catalog, const char *path, struct matrix *matrix,
                    struct error *error);

strings catalog_recipe_names(const struct catalog *catalog); // sorted
strings catalog_variant_names(const struct catalog *catalog);
strings catalog_sandbox_names(const struct catalog *catalog);
// The packages that the variant read last amends.
strings catalog_amended_names(const struct catalog *catalog);
requested_specs catalog_amendments(const struct catalog *catalog); // the same, once for each line

// Runs the recipe's build(b) with the node's switches, and adds the recorded steps to `steps`.
bool catalog_build_steps(struct catalog *catalog, struct arena *arena, const struct node *node,
                         step_list *steps, struct error *error);
// Runs the recipe's installed.version on the text of its version file. NULL on failure.
const char *catalog_read_version(struct catalog *catalog, const struct recipe *recipe,
                                 const char *text, struct error *error);
