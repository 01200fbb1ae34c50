// One source of a package: its digests, and checking and unpacking it once it is on this host.
#pragma once

#include "fetch/fetcher.h"
#include "model/graph.h"
#include "model/source.h"

// The commit or the first checksum. NULL for a path that gives no checksum.
const char *source_digest(const struct source *source);
strings source_digests(struct arena *arena, const struct source *source); // all that are accepted
bool source_has_digest(const struct source *source, const char *digest);
const char *source_text(struct arena *arena, const struct source *source); // for people

// A folder, or a file with no checksum, is used where it lies and is hashed in every run.
bool source_is_used_in_place(const struct source *source);
bool source_hash_in_place(const struct fetcher *fetcher, const struct source *source,
                          struct chosen_source *chosen, struct error *error);
// For the error of a failed build: a line that names the files of a folder that the build did not
// get because git ignores them. "" if there are none.
const char *source_left_out_text(struct arena *arena, const struct chosen_source *chosen);

typedef VECTOR(const struct second_source *) second_source_list;

// The recipe's `source`s that apply to the node. The last declaration of a name counts.
second_source_list second_sources_of(struct arena *arena, const struct node *node);

// The rest is in unpack.c.
// Reads an archive that was fetched, and fails if its bytes have changed since.
bool source_check(const struct chosen_source *chosen, struct error *error);
// Makes the new `folder` hold the source, checked against its digest. A single top folder is
// stripped and `inside` is applied. Nothing lands outside `folder`. `prepare` is a build step.
bool source_unpack(const struct chosen_source *chosen, const char *folder, struct error *error);
// Puts each of the source's `seconds` in the new `folder`, under its name. A build step then
// copies them into the source.
bool source_unpack_seconds(const struct chosen_source *chosen, const char *folder,
                           struct error *error);
