// Values are written as JSON, because JSON is valid YAML and needs no other quoting.
#include "matrix/ci_yaml.h"

#include "util/json.h"

#include <stdlib.h>

#define NOTICE                                                                                     \
    "# Written by `hpcbuild matrix %s`. Write it anew when the matrix or the recipes change.\n"
#define CACHE_GUARD ": \"${HPCBUILD_CACHE:?set it to a folder or URL that all runners share}\""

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

// A job that runs `matrix run` starts after a failed build too, for the other cells and the
// reports.
static const char *github_condition(const struct ci_config *config, const struct ci_job *job)
{
    const char *branch = "";
    if (job->branches != CI_ALL_BRANCHES)
        branch = text_format(
            config->arena,
            " && github.ref %s format('refs/heads/{0}', github.event.repository.default_branch)",
            job->branches == CI_DEFAULT_BRANCH ? "==" : "!=");
    return text_format(config->arena, "${{ !cancelled() && needs.%s.result == 'success'%s }}",
                       config->jobs.items->id, branch);
}

static void add_github_job(struct buffer *out, const struct ci_config *config,
                           const struct ci_job *job, const char *artifact_version)
{
    struct arena *arena = config->arena;
    strings labels = {0};
    PUSH(arena, labels, "self-hosted");
    if (text_equal(job->arch, "x86_64") || text_equal(job->arch, "aarch64"))
        PUSH(arena, labels, text_equal(job->arch, "x86_64") ? "x64" : "arm64");
    FOR_EACH (tag, job->tags)
        strings_add_once(arena, &labels, *tag);
    buffer_add(out, "  %s:\n    name: %s\n    runs-on: %s\n", job->id, scalar(arena, job->title),
               list(arena, labels));
    if (job->needs.count)
        buffer_add(out, "    needs: %s\n", list(arena, job->needs));
    if (job->reports)
        buffer_add(out, "    if: %s\n", github_condition(config, job));
    buffer_add(out, "    steps:\n      - uses: actions/checkout@v4\n");
    if (job->needs.count)
        buffer_add(
            out,
            "      - uses: actions/download-artifact@%s\n        with: {name: %s, path: locks}\n",
            artifact_version, config->jobs.items->id);
    else
        buffer_add(out, "      - run: %s\n", scalar(arena, CACHE_GUARD));
    buffer_add(out, "      - run: %s\n", scalar(arena, job->command));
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
    if (config->cache)
        buffer_add(&out, "variables:\n  HPCBUILD_CACHE: %s\n",
                   scalar(arena, text_replace(arena, config->cache, "$", "$$")));
    FOR_EACH (job, config->jobs) {
        strings script = {0};
        if (!job->needs.count)
            PUSH(arena, script, CACHE_GUARD);
        PUSH(arena, script, job->command);
        buffer_add(&out, "%s:\n  script: %s\n", job->id, list(arena, script));
        if (job->needs.count > GITLAB_MOST_NEEDS)
            buffer_add(&out, "  stage: deploy\n"); // a later stage waits for all the other jobs
        else
            buffer_add(&out, "  needs: %s\n", list(arena, job->needs));
        if (job->branches != CI_ALL_BRANCHES)
            buffer_add(&out,
                       "  rules: [{if: '$CI_COMMIT_BRANCH %s $CI_DEFAULT_BRANCH', when: always}]\n",
                       job->branches == CI_DEFAULT_BRANCH ? "==" : "!=");
        else if (job->reports)
            buffer_add(&out, "  when: always\n");
        if (job->tags.count)
            buffer_add(&out, "  tags: %s\n", list(arena, job->tags));
        if (job->artifacts.count)
            buffer_add(&out, "  artifacts:\n    when: always\n    paths: %s\n",
                       list(arena, job->artifacts));
        if (job->reports)
            buffer_add(&out, "    reports: {junit: %s}\n",
                       scalar(arena, text_format(arena, "%s/junit.xml", job->reports)));
    }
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
