// Opens a repository that the user names by its folder or URL, with no project.
#pragma once

#include "pipeline/runtime.h"
#include "repository/beside.h"

// The repository, not yet read. Its temporary files go to $TMPDIR, since this user may have no
// home.
struct repository place_repository(struct runtime *runtime, const char *place);
// Fails, and names the repositories that the user may have meant, unless the place is a repository.
bool place_check(struct repository *repository, struct error *error);
bool place_read(struct repository *repository, struct error *error); // checks, and then reads
// VARIANT/DIST-ARCH of each repository in an --out folder; none for any other place.
strings place_repositories_in(struct arena *arena, const char *out);
// Fails if the place is the VARIANT folder of an --out folder. A repository that was made there
// would lie beside the DIST-ARCH folders, and no node would read it.
bool place_check_not_a_variant(struct arena *arena, const char *place, struct error *error);
