// A matrix as CI jobs: one that chooses the sources, one for each distinct build, and one for each
// repository. Builds pass from job to job through the shared cache. Further jobs show what a branch
// changes, and sign and promote what was published.
#pragma once

#include "matrix/matrix_report.h"

// The tag of the runner that has the signing key. No job that reads the project may run there.
#define CI_RELEASE_RUNNER "hpcbuild-release"

enum ci_branches { CI_ALL_BRANCHES, CI_DEFAULT_BRANCH, CI_OTHER_BRANCHES };

struct ci_job {
    const char *id, *title;
    const char *command;
    const char *guard; // a shell line that fails if the command must not run; or NULL
    strings needs;     // the ids of the jobs that come before it
    strings tags;
    const char *arch;
    enum ci_branches branches;
    strings artifacts;   // the folders that the CI server keeps
    const char *reports; // the folder of its junit.xml; NULL unless the job runs `matrix run`
    const char *summary; // a Markdown file that the job writes for the merge request; or NULL
    // Set for a job on the release runner. Such a job gets no checkout.
    const char *environment;
    const char *artifacts_from; // the only job whose artifacts such a job gets; or NULL
    bool manual;                // a person starts the job
};

struct ci_config {
    struct arena *arena;
    // The arguments that `matrix fetch`, `build` and `matrix run` are given in the jobs.
    strings fetching, building, running;
    strings comparing; // the arguments that `diff` is given
    // Where the repositories go, and how they are signed. Each may be NULL.
    const char *out, *previous, *sign, *passphrase_file, *sign_into, *promote_to;
    const char *cache;          // NULL leaves HPCBUILD_CACHE to the server's settings
    VECTOR(struct ci_job) jobs; // set by ci_add_jobs; the first one chooses the sources
};

// Fails if a cell does not resolve, or if the file would expose a password or the signing key.
bool ci_add_jobs(struct ci_config *config, const struct matrix_report *report, struct error *error);
// Whether --out is a folder on the runner. Otherwise each repository is an artifact.
bool ci_publishes_in_place(const struct ci_config *config);
// The shell lines of a job, with the checks that come before its command.
strings ci_job_script(const struct ci_config *config, const struct ci_job *job);
