// A digest of what the recipe and the variant say about building one release. Unlike a build's key,
// the digest is the same on every host and for every flavour, so the lock can hold it.
#pragma once

#include "pipeline/project.h"

const char *recipe_digest(const struct project *project, const struct node *node);
// Records the graph in the pending lock, with the digest of each release.
void recipe_digests_record(const struct project *project, const struct graph *graph);
