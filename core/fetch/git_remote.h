// Fetching with the host's git, so that the user's SSH keys, known hosts, ~/.netrc, credential
// helpers and proxies all apply. Each URL has a bare clone in the home, which later runs update.
#pragma once

#include "fetch/fetcher.h"

// Writes the commit and its submodules into the file `pack`.
enum attempt git_fetch_commit(struct fetcher *fetcher, const char *subject, const char *url,
                              const char *commit, const char *pack, struct error *error);
// The commit that a branch, a tag, "HEAD" or a short id names now. NULL on failure.
const char *git_resolve_ref(struct fetcher *fetcher, const char *subject, const char *url,
                            const char *ref, struct error *error);
// Adds the names of the repository's tags. No commit is fetched.
bool git_list_tags(struct fetcher *fetcher, const char *subject, const char *url, strings *tags,
                   struct error *error);
