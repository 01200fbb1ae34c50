// Turns the declarations of a recipe, variant or sandbox file into structs.
#pragma once

#include "model/request.h"
#include "model/root.h"
#include "recipes/declaration.h"

declaration_reader read_recipe_word;  // into a struct recipe
declaration_reader read_sandbox_word; // into a struct build_root
declaration_reader read_variant_word; // into a struct request

bool read_when(struct declaration *declaration, struct recipe *recipe, struct spec *when);
bool read_network_path(struct declaration *declaration, struct recipe *recipe);
bool read_network_settings(struct declaration *declaration, struct recipe *recipe);
bool read_network_policy(struct declaration *declaration, struct network_policy *policy);
bool is_system_file_word(const char *word);
bool read_system_file(struct declaration *declaration, struct recipe *recipe);
bool read_file_rule(struct declaration *declaration, struct recipe *recipe);
// Checks the `owner`, `group` and `mode` fields that a declaration gives.
bool declared_ownership(const struct declaration *declaration);
bool read_upstream(struct declaration *declaration, struct recipe *recipe);
bool read_second_source(struct declaration *declaration, struct recipe *recipe);
bool read_package_setting(struct declaration *declaration, struct request *request);
bool read_compiler(struct declaration *declaration, struct request *request);
bool read_feature(struct declaration *declaration, struct recipe *recipe);
bool read_release(struct declaration *declaration, struct recipe *recipe);
bool read_advisory(struct declaration *declaration, struct recipe *recipe);
bool read_upgrade(struct declaration *declaration, struct recipe *recipe);
bool read_acceptance(struct declaration *declaration, struct request *request);
bool declared_advisory_name(const struct declaration *declaration, const char *name);
bool read_modules(struct declaration *declaration, struct request *request);
bool read_spack(struct declaration *declaration, struct recipe *recipe);
bool read_test(struct declaration *declaration, struct recipe *recipe);
// Call these after the last declaration. They check the declarations against each other, and
// recipe_finish also sorts the releases.
bool recipe_finish(struct recipe *recipe, struct error *error);
bool sandbox_finish(struct build_root *root, struct error *error);
