// The variables that a build's steps start with.
#pragma once

#include "plan/hardening.h"

// Adds NAME=VALUE texts for PATH, the compilers and their flags. The flags find `libraries` at link
// time and at run time, and PATH finds the programs of `visible`. If `node` is not NULL, its
// compiler is used, and its prefix and its recipe's flags are added too.
bool environment_make(struct arena *arena, const struct request *request, const struct node *node,
                      node_list libraries, node_list visible, strings *environment,
                      struct error *error);
// Adds those variables for building `node` against its dependencies, with the hardening flags.
bool environment_for_build(struct arena *arena, const struct request *request,
                           const struct node *node, const struct hardening *hardening,
                           strings *environment, struct error *error);
// Returns environment_make's variables for a trial of a compiler, with no package.
strings environment_for_trial(struct arena *arena, const struct request *request,
                              const struct compiler *compiler);
