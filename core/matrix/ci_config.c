#include "matrix/ci_config.h"

#include "fetch/url.h"
#include "util/path.h"

#include <ctype.h>

#define SOURCES "sources"
#define REPORTS_IN_CHECKOUT "dist/matrix"

// A node's id may hold ':', '%', '/' or '@', and CI servers allow none of them in a job's id.
static const char *build_job_id(struct arena *arena, const struct matrix_build *build)
{
    char *id = text_format(arena, "build-%zu-%s", build->number, build->id);
    for (char *letter = id; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && *letter != '_')
            *letter = '-';
    return id;
}

static const char *command_line(struct arena *arena, const char *start, strings options,
                                strings more)
{
    strings words = text_split(arena, start, " ");
    strings_add_all(arena, &words, options);
    strings_add_all(arena, &words, more);
    return strings_shell_line(arena, words);
}

static void add_build(struct ci_config *config, const struct matrix_build *build)
{
    struct arena *arena = config->arena;
    strings more = config->building;
    UNSHARE(arena, more);
    STRINGS_ADD(arena, &more, "--only", build->id, "--failed-logs",
                REPORTS_IN_CHECKOUT "/" FAILED_LOGS);
    struct ci_job job = {
        .id = build_job_id(arena, build),
        .title =
            text_format(arena, "%s %s (%s)", build->id, build->version, build->row->cell->name),
        .command = command_line(arena, "hpcbuild build", build->row->request, more),
        .tags = build->row->cell->tags,
        .arch = build->row->cell->arch,
    };
    PUSH(arena, job.artifacts, REPORTS_IN_CHECKOUT "/" FAILED_LOGS);
    PUSH(arena, job.needs, SOURCES);
    FOR_EACH (input, build->inputs)
        strings_add_once(arena, &job.needs, build_job_id(arena, *input));
    PUSH(arena, config->jobs, job);
}

// Whether another of the cell's builds needs this one, so that a job need not wait for it directly.
static bool is_input(const struct matrix_build *build, const struct row *row)
{
    FOR_EACH (other, row->builds)
        FOR_EACH (input, (*other)->inputs)
            if (*input == build)
                return true;
    return false;
}

bool ci_publishes_in_place(const struct ci_config *config)
{
    return config->out && *config->out == '/';
}

// A base and the stacks above it must pass the gate together, so they share the base's job.
static const char *job_repository(const struct row *row)
{
    return row->base_repository ? row->base_repository : row->repository;
}

static void add_cell(struct arena *arena, const struct cell *cell, strings *cells)
{
    if (cell && !strings_have(*cells, cell->name))
        STRINGS_ADD(arena, cells, "--cell", cell->name);
}

// The job for one repository, without its name and command. It takes all the cells of the
// repository, changed or not, so that the repository is whole. They are added to `cells`.
static struct ci_job repository_job(struct arena *arena, const struct matrix_report *report,
                                    const char *repository, strings *cells)
{
    struct ci_job job = {.reports = REPORTS_IN_CHECKOUT};
    PUSH(arena, job.needs, SOURCES);
    FOR_EACH (row, report->rows) {
        if (!text_equal(job_repository(*row), repository))
            continue;
        add_cell(arena, (*row)->base_cell, cells);
        job.arch = (*row)->cell->arch;
        FOR_EACH (cell, (*row)->together) {
            add_cell(arena, *cell, cells);
            FOR_EACH (tag, (*cell)->tags)
                strings_add_once(arena, &job.tags, *tag);
        }
        FOR_EACH (build, (*row)->builds)
            if (!is_input(*build, *row))
                strings_add_once(arena, &job.needs, build_job_id(arena, *build));
    }
    return job;
}

// On other branches, this job stands in for one that signs or publishes in place. It makes an
// unsigned repository in its checkout, and keeps only the reports.
static void add_trial(struct ci_config *config, struct ci_job job, const char *repository,
                      size_t number, strings cells)
{
    struct arena *arena = config->arena;
    strings more = {0};
    // This job does not sign, so it cannot start from a signed --previous.
    if (config->previous && !config->sign)
        STRINGS_ADD(arena, &more, "--previous", config->previous);
    strings_add_all(arena, &more, cells);
    job.id = text_format(arena, "try-%zu", number);
    job.title = text_format(arena, "try %s", repository);
    job.branches = CI_OTHER_BRANCHES;
    job.command = command_line(arena, "hpcbuild matrix run", config->running, more);
    PUSH(arena, job.artifacts, job.reports);
    PUSH(arena, config->jobs, job);
}

static void add_publication(struct ci_config *config, const struct matrix_report *report,
                            const char *repository, size_t number)
{
    struct arena *arena = config->arena;
    strings cells = {0}, more = {0};
    struct ci_job job = repository_job(arena, report, repository, &cells);
    bool in_place = ci_publishes_in_place(config);
    if (config->sign || in_place) {
        add_trial(config, job, repository, number, cells);
        job.branches = CI_DEFAULT_BRANCH;
    }
    if (config->out)
        STRINGS_ADD(arena, &more, "--out", config->out);
    if (config->previous)
        STRINGS_ADD(arena, &more, "--previous", config->previous);
    if (config->sign)
        STRINGS_ADD(arena, &more, "--sign", config->sign);
    // A CI server can keep a folder as an artifact only if it lies inside the checkout.
    if (in_place)
        STRINGS_ADD(arena, &more, "--reports", job.reports);
    FOR_EACH (row, report->rows) {
        if (in_place || !text_equal(job_repository(*row), repository))
            continue;
        if ((*row)->base_cell)
            strings_add_once(arena, &job.artifacts, repository);
        strings_add_once(arena, &job.artifacts, (*row)->repository);
    }
    if (config->out && !in_place)
        job.reports = path_join(arena, config->out, "matrix");
    STRINGS_ADD(arena, &job.artifacts, job.reports, "locks");
    strings_add_all(arena, &more, cells);
    job.id = text_format(arena, "publish-%zu", number);
    job.title = text_format(arena, "publish %s", repository);
    job.command = command_line(arena, "hpcbuild matrix run", config->running, more);
    PUSH(arena, config->jobs, job);
}

// This job needs no special runner, so it takes the tags of the cell that has the fewest.
static void add_sources(struct ci_config *config, const struct matrix_report *report)
{
    struct arena *arena = config->arena;
    struct ci_job job = {.id = SOURCES, .title = "choose sources"};
    strings cells = {0};
    FOR_EACH (row, report->rows) {
        if (report->narrowed) {
            add_cell(arena, (*row)->base_cell, &cells);
            add_cell(arena, (*row)->cell, &cells);
        }
        if (row == report->rows.items || (*row)->cell->tags.count < job.tags.count) {
            job.tags = (*row)->cell->tags;
            job.arch = (*row)->cell->arch;
        }
    }
    job.command = report->builds.count
                      ? command_line(arena, "hpcbuild matrix fetch", config->fetching, cells)
                      : "echo No cell is affected.";
    PUSH(arena, job.artifacts, "locks");
    PUSH(arena, config->jobs, job);
}

static bool check_no_password(const struct ci_config *config, struct error *error)
{
    struct arena *arena = config->arena;
    strings written = {0};
    strings_add_all(arena, &written, config->running);
    if (config->previous)
        PUSH(arena, written, config->previous);
    if (config->cache)
        PUSH(arena, written, config->cache);
    FOR_EACH (word, written)
        if (!text_equal(*word, url_shown(arena, *word)))
            return error_set(
                error, ERROR_INPUT,
                "the pipeline would show the password of %s; put it in the runners' ~/.netrc, or "
                "leave --cache out and set HPCBUILD_CACHE on the CI server",
                url_shown(arena, *word));
    return true;
}

bool ci_add_jobs(struct ci_config *config, const struct matrix_report *report, struct error *error)
{
    if (!check_no_password(config, error))
        return false;
    FOR_EACH (row, report->rows)
        if (cell_state_is_failure((*row)->state))
            return error_set(
                error, ERROR_FAILED,
                "the cell %s: %s\nmend it, or name it in `exclude` or `unresolvable` in %s",
                (*row)->cell->name, (*row)->detail, report->file);
    strings repositories = {0};
    add_sources(config, report);
    FOR_EACH (build, report->builds)
        add_build(config, *build);
    FOR_EACH (row, report->rows)
        if ((*row)->repository)
            strings_add_once(config->arena, &repositories, job_repository(*row));
    for (size_t i = 0; i < repositories.count; i++)
        add_publication(config, report, repositories.items[i], i + 1);
    return true;
}
