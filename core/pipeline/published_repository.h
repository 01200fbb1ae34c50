// Finds a variant's repository in --out and in --previous, and the other variants' beside it.
#pragma once

#include "pipeline/project.h"
#include "repository/gate/request.h"
#include "repository/repository.h"

struct publish_options {
    const char *out;      // NULL for DEFAULT_OUT
    const char *previous; // the repository as last published, if that is elsewhere
    // For a matrix cell that stands apart, the --out that has its base; else NULL.
    const char *base_out;
    const char *sign; // a GnuPG key
    const char *passphrase_file;
    strings drop;   // the names of source packages
    int keep;       // publications whose files stay; 0 keeps all
    bool in_matrix; // other repositories get the same --drop and --previous
};

// The repository's folder, as the user would write it.
const char *published_folder(const struct project *project, const struct publish_options *options);
// The project's repository, not yet read.
struct repository published_repository(const struct project *project,
                                       const struct publish_options *options);
// Whether the folder or URL is a repository. Fails only if a server gives no clear answer.
bool published_has_record(struct runtime *runtime, const char *place, bool *found,
                          struct error *error);
// Sets `place` to the folder or URL of the repository that --previous leads to. It is NULL if this
// is the repository's first publication.
bool published_find_previous(const struct project *project, const struct publish_options *options,
                             const char **place, struct error *error);
// The same, where there must be such a repository. NULL on failure.
const char *published_previous(const struct project *project, const struct publish_options *options,
                               struct error *error);
// Reads the record of the repository, which must be there, with the current releases' details.
bool published_read(const struct project *project, const struct publish_options *options,
                    struct record *record, struct error *error);
// Adds the other variants' repositories in the same --out to the gate's request.
bool published_add_neighbours(const struct repository *repository, struct gate_request *request,
                              struct error *error);
