// A recipe repository's files at one commit, kept as a folder for later runs.
#pragma once

#include "fetch/source.h"

// The user has named these repositories, so `distro_only` does not apply. NULL on failure.
const char *checkout_commit(struct fetcher *fetcher, const char *url, const char *ref,
                            struct error *error); // the commit that `ref` names now
const char *checkout_folder(struct fetcher *fetcher, const char *url, const char *commit,
                            struct error *error);
// Puts the commit's pack among the downloads, and does not unpack it.
bool checkout_download(struct fetcher *fetcher, const struct source *source, struct error *error);
