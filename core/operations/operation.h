// One change of one repository, as `sign`, `promote` and `prune` make it: lock, work out the
// publication, switch.
#pragma once

#include "diff/changes.h"
#include "operations/operation_options.h"
#include "operations/repository_place.h"
#include "repository/gate/request.h"
#include "repository/publication.h"

struct operation {
    const struct operation_options *options;
    struct repository repository;
    struct repository_lock lock;
    struct publication publication;
    strings recipes; // as in struct record_publication
    struct gate_report report;
    bool changes; // set by operation_settle
};

// Takes the repository's lock, unless this is a dry run. The folder need not exist.
bool operation_lock(struct operation *operation, struct error *error);
// Reads the repository, and begins the publication.
bool operation_begin(struct operation *operation, struct error *error);
// The key that --key names. NULL on failure.
const struct signing_key *operation_find_key(const struct operation *operation,
                                             struct error *error);
// Uses --key, if it is given. It must be the repository's key, unless the repository has none.
bool operation_use_key(struct operation *operation, struct error *error);
// After the last change of the publication. `published` is as in struct gate_request.
bool operation_settle(struct operation *operation, strings published, struct error *error);
// Without --key, a signed repository keeps its index if it can, and else takes its own key.
bool operation_keep_signed(struct operation *operation, struct error *error);
// Comes after the gate. Writes nothing in a dry run.
bool operation_switch(struct operation *operation, struct error *error);
// The steps from operation_settle to operation_switch, for a change that leaves the current
// packages as they are.
bool operation_finish(struct operation *operation, struct error *error);
void operation_close(struct operation *operation, bool succeeded);

// The keys that every operation's --json report has.
struct json_t *operation_json(const struct operation *operation);
