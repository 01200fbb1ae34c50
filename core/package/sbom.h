// A repository's software bill of materials, in CycloneDX 1.5.
#pragma once

#include "package/bundle.h"
#include "package/manifest.h"

// `recipes` names each recipe folder in use, with its commit where it has one.
const char *sbom_component(struct arena *arena, const struct bundle *bundle,
                           const struct target *target, strings recipes);
// Of the current packages. It has no time in it, so equal repositories give equal files.
bool sbom_write(struct arena *arena, const struct manifest *manifest, const char *name,
                const char *path, struct error *error);
