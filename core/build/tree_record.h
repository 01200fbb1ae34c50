// What hpcbuild remembers of a build tree. The record is in a folder beside the tree, which no
// build can see.
#pragma once

#include "model/plan.h"

struct tree_record {
    const char *tree;   // the folder that the build sees as /build
    const char *folder; // the record's own folder
    // These five describe the build that the tree was made for.
    const char *key, *entry;
    const char *source;      // a hash of the digests of its sources
    strings patches;         // their digests
    const char *environment; // a hash of the variables and the dependencies
    const char *logs;        // the folder that gets unsaved edits when the tree is removed
    strings done;            // the hash of each step that has succeeded, in order
    size_t before_install;   // how many steps had succeeded while $DESTDIR was still empty
    bool saved_edits;        // edits were saved as a patch, and no retry has compiled them since
};

// The record of a tree in which no step has run.
struct tree_record tree_record_new(struct arena *arena, const char *tree,
                                   const struct build *build);
// False if there is no such tree, or if the tree has no record.
bool tree_record_read(struct arena *arena, const char *tree, struct tree_record *record);
bool tree_record_write(const struct tree_record *record, struct error *error);

const char *step_hash(struct arena *arena, const struct step *step);
// How many of the first steps make the source: the release's `prepare`, and the patches.
size_t source_step_count(const struct build *build);
