// Whether dependents can stay built against an earlier release of a provider, as far as the recipes
// say. The solver is not asked, since it could change the dependents' features to make them fit.
#pragma once

#include "model/graph.h"

// Makes the build-only node of an earlier release. `features` are the ones that the lock has for
// it. The result is NULL, with a reason in `why_not`, if the release cannot stand in for `shipped`.
struct node *earlier_release_make(struct arena *arena, const struct request *request,
                                  const struct node *shipped, const char *version,
                                  settings features, const char **why_not);
// Why `dependent` cannot be built against `earlier` and then run on `shipped`; or NULL.
const char *earlier_release_objection(struct arena *arena, const struct node *dependent,
                                      const struct node *shipped, const struct node *earlier);
