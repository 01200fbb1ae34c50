// What a package requires because of its compiler.
#pragma once

#include "package/package.h"

// Works out the compiler's part of a node's packaging rules.
struct compiler_rules compiler_rules_gather(struct arena *arena, const struct plan *plan,
                                            const struct node *node);
// Makes a subpackage require the RPM that has the compiler's run-time libraries, if one is named.
void compiler_require_runtime(struct package *package, struct subpackage *subpackage);
// Makes each subpackage with Fortran modules require the compiler that can read them. The -devel
// package of a `compiler_bound` recipe requires a declared compiler in any case, since its wrappers
// run that compiler.
void compiler_relations_add(struct package *package);
