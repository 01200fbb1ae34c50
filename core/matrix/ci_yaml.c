// Values are written as JSON, because JSON is valid YAML and needs no other quoting.
#include "matrix/ci_yaml.h"

#include "util/json.h"

#include <stdlib.h>

#define NOTICE                                                                                     \
    "# Written by `hpcbuild matrix %s`. Write it anew when the matrix or the recipes change.\n"

enum { GITLAB_MOST_NEEDS = 50 };

static const char *inline_json(struct arena *arena, json_t *value)
{
    char *dumped = json_dumps(value, JSON_ENCODE_ANY);
    const char *text = text_copy(arena, dumped ? dumped : "null");
    free(dumped);
    json_decref(value);
    return text;
}

static const char *scalar(struct arena *arena, const char *text)
{
    return inline_json(arena, json_any_text(text));
}

static const char *list(struct arena *arena, strings texts)
{
    return inline_json(arena, json_strings(texts));
}

// NULL if the job has no condition. Without a call such as cancelled(), GitHub also requires that
// every job in `needs` has succeeded.
static const char *github_condition(const struct ci_config *config, const struct ci_job *job)
{
    struct arena *arena = config->arena;
    strings tests = {0};
    // A job that runs `matrix run` starts after a failed build too, for the other cells and the
    // reports.
    if (job->reports)
        STRINGS_ADD(arena, &tests, "!cancelled()",
                    text_format(arena, "needs.%s.result == 'success'", config->jobs.items->id));
    if (job->branches != CI_ALL_BRANCHES)
        PUSH(arena, tests,
             text_format(
                 arena,
                 "github.ref %s format('refs/heads/{0}', github.event.repository.default_branch)",
                 job->branches == CI_DEFAULT_BRANCH ? "==" : "!="));
    if (job->manual)
        PUSH(arena, tests, "github.event_name == 'workflow_dispatch'");
    return tests.count ? text_format(arena, "${{ %s }}", strings_join(arena, tests, " && ")) : NULL;
}

// The release runner has none of the usual labels, since every other job asks for those.
static strings github_labels(struct arena *arena, const struct ci_job *job)
{
    strings labels = {0};
    if (!job->environment)
        PUSH(arena, labels, "self-hosted");
    if (text_equal(job->arch, "x86_64") || text_equal(job->arch, "aarch64"))
        PUSH(arena, labels, text_equal(job->arch, "x86_64") ? "x64" : "arm64");
    FOR_EACH (tag, job->tags)
        strings_add_once(arena, &labels, *tag);
    return labels;
}

static void add_github_job(struct buffer *out, const struct ci_config *config,
                           const struct ci_job *job, const char *artifact_version)
{
    struct arena *arena = config->arena;
    const char *condition = github_condition(config, job);
    buffer_add(out, "  %s:\n    name: %s\n    runs-on: %s\n", job->id, scalar(arena, job->title),
               list(arena, github_labels(arena, job)));
    if (job->needs.count)
        buffer_add(out, "    needs: %s\n", list(arena, job->needs));
    if (condition)
        buffer_add(out, "    if: %s\n", condition);
    if (job->environment)
        buffer_add(out, "    environment: %s\n    steps:\n", job->environment);
    else
        buffer_add(out, "    steps:\n      - uses: actions/checkout@v4\n");
    if (job->needs.count && !job->environment)
        buffer_add(
            out,
            "      - uses: actions/download-artifact@%s\n        with: {name: %s, path: locks}\n",
            artifact_version, config->jobs.items->id);
    if (job->artifacts_from)
        buffer_add(out, "      - uses: actions/download-artifact@%s\n        with: {name: %s}\n",
                   artifact_version, job->artifacts_from);
    strings script = ci_job_script(config, job);
    if (job->summary)
        PUSH(arena, script, text_format(arena, "cat %s >>\"$GITHUB_STEP_SUMMARY\"", job->summary));
    FOR_EACH (line, script)
        buffer_add(out, "      - run: %s\n", scalar(arena, *line));
    if (job->artifacts.count)
        buffer_add(out,
                   "      - uses: actions/upload-artifact@%s\n        if: always()\n        with: "
                   "{name: %s, path: %s, if-no-files-found: ignore}\n",
                   artifact_version, job->id,
                   scalar(arena, strings_join(arena, job->artifacts, "\n")));
}

const char *ci_github(const struct ci_config *config, bool enterprise)
{
    struct buffer out = {.arena = config->arena};
    buffer_add(
        &out,
        NOTICE "name: hpcbuild\non: [push, workflow_dispatch]\npermissions: {contents: read}\n"
               "env:\n  HPCBUILD_CACHE: %s\njobs:\n",
        enterprise ? "github-enterprise" : "github",
        scalar(config->arena, config->cache ? config->cache : "${{ secrets.HPCBUILD_CACHE }}"));
    FOR_EACH (job, config->jobs)
        add_github_job(&out, config, job, enterprise ? "v3" : "v4");
    return buffer_text(&out);
}

static void add_gitlab_order(struct buffer *out, const struct ci_job *job)
{
    struct arena *arena = out->arena;
    // A job with no `needs` waits for all the jobs of the earlier stages.
    if (job->environment)
        buffer_add(out, "  stage: %s\n  dependencies: [%s]\n", job->id,
                   job->artifacts_from ? job->artifacts_from : "");
    else if (job->needs.count > GITLAB_MOST_NEEDS)
        buffer_add(out, "  stage: deploy\n");
    else
        buffer_add(out, "  needs: %s\n", list(arena, job->needs));
    const char *when = job->reports ? "always" : "on_success";
    if (job->branches != CI_ALL_BRANCHES)
        buffer_add(out, "  rules: [{if: '$CI_COMMIT_BRANCH %s $CI_DEFAULT_BRANCH', when: %s}]\n",
                   job->branches == CI_DEFAULT_BRANCH ? "==" : "!=", job->manual ? "manual" : when);
    else if (job->reports)
        buffer_add(out, "  when: always\n");
}

static void add_gitlab_job(struct buffer *out, const struct ci_config *config,
                           const struct ci_job *job)
{
    struct arena *arena = config->arena;
    buffer_add(out, "%s:\n  script: %s\n", job->id, list(arena, ci_job_script(config, job)));
    add_gitlab_order(out, job);
    if (job->environment)
        buffer_add(out, "  environment: %s\n  variables: {GIT_STRATEGY: none}\n", job->environment);
    if (job->tags.count)
        buffer_add(out, "  tags: %s\n", list(arena, job->tags));
    if (job->artifacts.count)
        buffer_add(out, "  artifacts:\n    when: always\n    paths: %s\n",
                   list(arena, job->artifacts));
    if (job->summary)
        buffer_add(out, "    expose_as: %s\n", job->id);
    if (job->reports)
        buffer_add(out, "    reports: {junit: %s}\n",
                   scalar(arena, text_format(arena, "%s/junit.xml", job->reports)));
}

const char *ci_gitlab(const struct ci_config *config)
{
    struct arena *arena = config->arena;
    struct buffer out = {.arena = arena};
    buffer_add(&out, NOTICE, "gitlab");
    // Without workflow rules, a merge request's child pipeline would have no jobs. A child's source
    // is "parent_pipeline", so the first rule only stops a second top-level pipeline for each push.
    buffer_add(&out, "workflow:\n  rules:\n"
                     "    - {if: '$CI_PIPELINE_SOURCE == \"merge_request_event\"', when: never}\n"
                     "    - {when: always}\n");
    if (config->sign || config->promote_to)
        buffer_add(&out, "stages: [test, deploy, sign, promote]\n");
    if (config->cache)
        buffer_add(&out, "variables:\n  HPCBUILD_CACHE: %s\n",
                   scalar(arena, text_replace(arena, config->cache, "$", "$$")));
    FOR_EACH (job, config->jobs)
        add_gitlab_job(&out, config, job);
    return buffer_text(&out);
}

strings ci_gitlab_warnings(const struct ci_config *config, const struct matrix_report *report,
                           const char *host_arch)
{
    struct arena *arena = config->arena;
    strings warnings = {0};
    // GitHub's runners are labelled with their architecture. GitLab's are only if the site does so.
    FOR_EACH (row, report->rows) {
        const struct cell *cell = (*row)->cell;
        if (!warnings.count && !cell->tags.count && !text_equal(cell->arch, host_arch))
            PUSH(arena, warnings,
                 text_format(arena,
                             "any runner may take the cell %s; add to %s: runner \"TAG\" { "
                             "architecture = \"%s\" }",
                             cell->name, report->file, cell->arch));
    }
    if (report->builds.count && !ci_publishes_in_place(config))
        PUSH(arena, warnings,
             "each repository becomes an artifact, and a self-managed GitLab takes only 100 MB by "
             "default, which a whole stack exceeds; raise its maximum artifacts size, or give "
             "--out an absolute folder that the runners can write");
    return warnings;
}

const char *ci_release_runner_advice(bool gitlab)
{
    return gitlab ? "the runner with the tag " CI_RELEASE_RUNNER
                    " must be protected, and must take "
                    "no untagged jobs; otherwise any branch can use its key and its folders"
                  : "register the runner " CI_RELEASE_RUNNER " with --no-default-labels, in a "
                    "runner group that only this workflow on the default branch may use; otherwise "
                    "any branch can use its key and its folders";
}
