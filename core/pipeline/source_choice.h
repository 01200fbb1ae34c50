// Choosing among a release's sources: upstream's, its fallbacks, and the one that the lock names.
#pragma once

#include "fetch/source.h"
#include "model/graph.h"

// `locked` is the digest that the lock names for this version, or NULL. If the locked upload is
// gone, the result may be another upload that the same source lists. A source that is already
// downloaded is not read here; source_unpack checks its bytes.
bool source_fetch(struct fetcher *fetcher, const struct node *node, const char *locked,
                  struct chosen_source *chosen, struct error *error);

// What source_fetch would choose if every place answered. Nothing is downloaded.
struct chosen_source source_foresee(const struct fetcher *fetcher, const struct release *release,
                                    const char *locked);

// These two do for a `source` what the two above do for a release.
bool second_source_fetch(struct fetcher *fetcher, const struct node *node,
                         const struct second_source *second, const char *locked,
                         struct chosen_source *chosen, struct error *error);
struct chosen_source second_source_foresee(const struct fetcher *fetcher,
                                           const struct second_source *second, const char *locked);
