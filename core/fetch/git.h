// Running the host's git on local repositories, and what a user's own checkout says.
#pragma once

#include "util/text.h"

struct git {
    struct arena *arena;
    const char *folder;     // where git starts; NULL means here
    const char *repository; // the .git folder or bare repository; NULL lets git search for it
    const char *index;      // an index file to use in place of the repository's; or NULL
    const char *input;      // a file for git's stdin; or NULL
    bool isolated;          // ignore the user's and the system's configuration
};

// Runs git with the arguments, and returns its stdout. On failure it returns NULL, and the error
// quotes git. The output may hold NULs, and one more NUL follows it.
#define GIT(git, error, ...) git_run(git, error, __VA_ARGS__, NULL)
const char *git_run(const struct git *git, struct error *error, ...) __attribute__((sentinel));
strings git_records(struct arena *arena, const char *output); // splits the output of -z

// Options for `git` itself, with which it streams large files and maps only parts of a pack. By
// default, git needs address space for a whole pack and for each file of up to 512 MiB.
#define GIT_IN_LITTLE_MEMORY                                                                       \
    "-c", "core.bigFileThreshold=16m", "-c", "core.packedGitWindowSize=16m", "-c",                 \
        "core.packedGitLimit=64m"

bool git_is_installed(struct error *error);
// For a child that is about to become git: drops the variables with which a hook that runs
// hpcbuild would point git at another repository.
void git_reset_environment(void);
const char *git_complaint(struct arena *arena, const char *errors); // git's stderr, as one line

// The commit that a folder in a checkout is at, with "+changes" if the folder differs from that
// commit. NULL if the folder is in no checkout.
const char *checkout_state(struct arena *arena, const char *folder);
// Fills the new `folder` with the files at `revision` of the checkout that holds the working
// folder. Returns that checkout's top; NULL on failure.
const char *checkout_revision(struct arena *arena, const char *revision, const char *folder,
                              struct error *error);
