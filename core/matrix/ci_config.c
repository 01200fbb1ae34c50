#include "matrix/ci_config.h"

#include "fetch/url.h"
#include "repository/index.h"
#include "util/path.h"

#include <ctype.h>

#define SOURCES "sources"
#define REPORTS_IN_CHECKOUT "dist/matrix"
#define INDEX_SUMS "signed-indexes.sha256"
#define SAME_INDEXES_GUARD                                                                         \
    "%s | cmp -s - " INDEX_SUMS " || { echo 'The signed repositories have changed since this "     \
    "pipeline signed them. Promote from the newest pipeline.' >&2; exit 1; }"
#define CACHE_GUARD ": \"${HPCBUILD_CACHE:?set it to a folder or URL that all runners share}\""
#define KEY_GUARD                                                                                  \
    "if gpg --batch --list-secret-keys -- %s >/dev/null 2>&1; then echo 'This runner has the "     \
    "signing key, so it must take only the jobs for " CI_RELEASE_RUNNER ".' >&2; exit 1; fi"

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

// On other branches, this job stands in for one that publishes in place. It makes a
// repository in its checkout, and keeps only the reports.
static void add_trial(struct ci_config *config, struct ci_job job, const char *repository,
                      size_t number, strings cells)
{
    struct arena *arena = config->arena;
    strings more = {0};
    if (config->previous)
        STRINGS_ADD(arena, &more, "--previous", config->previous);
    strings_add_all(arena, &more, cells);
    job.id = text_format(arena, "try-%zu", number);
    job.title = text_format(arena, "try %s", repository);
    job.branches = CI_OTHER_BRANCHES;
    job.command = command_line(arena, "hpcbuild matrix run", config->running, more);
    PUSH(arena, job.artifacts, job.reports);
    PUSH(arena, config->jobs, job);
}

// On other branches, this job tells what publishing would change in the repository. A cell that
// stands apart is published for no node, and gets no such job.
static void add_diff(struct ci_config *config, const struct matrix_report *report,
                     struct ci_job publisher, const char *repository, size_t number)
{
    struct arena *arena = config->arena;
    struct ci_job job = {.id = text_format(arena, "diff-%zu", number),
                         .title = text_format(arena, "changes in %s", repository),
                         .tags = publisher.tags,
                         .arch = publisher.arch,
                         .branches = CI_OTHER_BRANCHES,
                         .summary = text_format(arena, "diff-%zu.md", number)};
    strings lines = {0}, pinned = {0};
    FOR_EACH (each, report->rows) {
        const struct row *row = *each;
        if (!text_equal(job_repository(row), repository) || !text_equal(row->out, config->out))
            continue;
        if (!text_equal(row->cell->values[AXIS_SANDBOX], "host"))
            add_cell(arena, row->cell, &pinned);
        const char *heading = text_shell_word(arena, row->cell->name);
        const char *diff =
            command_line(arena, "hpcbuild diff --format markdown", row->request, config->comparing);
        PUSH(arena, lines, text_format(arena, "printf '\\n## %%s\\n\\n' %s && %s", heading, diff));
    }
    if (!lines.count)
        return;
    job.command = text_format(arena, "{ %s; } >%s && cat %s", strings_join(arena, lines, " && "),
                              job.summary, job.summary);
    // A build's key has the packages of its pinned root, so the root must be on this runner.
    if (pinned.count) {
        const char *fetch = command_line(arena, "hpcbuild matrix fetch", config->fetching, pinned);
        job.command = text_format(arena, "%s && %s", fetch, job.command);
    }
    PUSH(arena, job.needs, SOURCES);
    PUSH(arena, job.artifacts, job.summary);
    PUSH(arena, config->jobs, job);
}

static void add_publication(struct ci_config *config, const struct matrix_report *report,
                            const char *repository, size_t number)
{
    struct arena *arena = config->arena;
    strings cells = {0}, more = {0};
    struct ci_job job = repository_job(arena, report, repository, &cells);
    bool in_place = ci_publishes_in_place(config);
    add_diff(config, report, job, repository, number);
    if (in_place) {
        add_trial(config, job, repository, number, cells);
        job.branches = CI_DEFAULT_BRANCH;
    }
    if (config->out)
        STRINGS_ADD(arena, &more, "--out", config->out);
    if (config->previous)
        STRINGS_ADD(arena, &more, "--previous", config->previous);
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

// A job that copies the repositories from one --out folder to the next. `promote` needs no recipes,
// so nothing from the project runs beside the key. Each folder signs its own index, so that it can
// be pruned or go back apart from the others.
static struct ci_job release_job(const struct ci_config *config, const char *id, const char *from,
                                 const char *to)
{
    struct arena *arena = config->arena;
    strings arguments = {0};
    STRINGS_ADD(arena, &arguments, from, to);
    if (config->sign)
        STRINGS_ADD(arena, &arguments, "--key", config->sign);
    if (config->passphrase_file)
        STRINGS_ADD(arena, &arguments, "--passphrase-file", config->passphrase_file);
    const char *command = command_line(arena, "hpcbuild promote", arguments, (strings){0});
    struct ci_job job = {.id = id,
                         .title = id,
                         .environment = text_format(arena, "hpcbuild-%s", id),
                         .branches = CI_DEFAULT_BRANCH,
                         .command = command};
    PUSH(arena, job.tags, CI_RELEASE_RUNNER);
    return job;
}

// A person may start `promote` days after `sign`. It must then not take a later pipeline's work,
// which that person has not tried.
static void tie_promote_to_sign(const struct ci_config *config, struct ci_job *sign,
                                struct ci_job *promote)
{
    struct arena *arena = config->arena;
    const char *sums = text_format(arena, "sha256sum %s/*/*/" INDEX_PLACE " | LC_ALL=C sort",
                                   text_shell_word(arena, config->sign_into));
    sign->command = text_format(arena, "%s && %s >" INDEX_SUMS, sign->command, sums);
    PUSH(arena, sign->artifacts, INDEX_SUMS);
    promote->artifacts_from = sign->id;
    promote->guard = text_format(arena, SAME_INDEXES_GUARD, sums);
}

static void add_sign_and_promote(struct ci_config *config)
{
    struct arena *arena = config->arena;
    strings publishers = {0};
    FOR_EACH (job, config->jobs)
        if (job->branches == CI_DEFAULT_BRANCH)
            PUSH(arena, publishers, job->id);
    if (!publishers.count)
        return;
    struct ci_job sign = {0}, promote = {0};
    if (config->sign) {
        sign = release_job(config, "sign", config->out, config->sign_into);
        sign.needs = publishers;
    }
    if (config->promote_to) {
        const char *from = config->sign ? config->sign_into : config->out;
        promote = release_job(config, "promote", from, config->promote_to);
        promote.needs = config->sign ? text_split(arena, sign.id, " ") : publishers;
        promote.manual = true;
    }
    if (sign.id && promote.id)
        tie_promote_to_sign(config, &sign, &promote);
    if (sign.id)
        PUSH(arena, config->jobs, sign);
    if (promote.id)
        PUSH(arena, config->jobs, promote);
}

static bool check_release_folders(const struct ci_config *config, struct error *error)
{
    struct arena *arena = config->arena;
    if (!config->sign != !config->sign_into || (config->passphrase_file && !config->sign))
        return error_set(
            error, ERROR_INPUT,
            "a pipeline keeps --out unsigned, so that no build runs beside the key, "
            "and signs a copy; give both --sign KEY and --sign-into DIR. If your --out is signed "
            "already, give that folder as --sign-into, and a new folder as --out");
    if (!config->sign && !config->promote_to)
        return true;
    const char *folders[] = {config->out ? config->out : "dist", config->sign_into,
                             config->promote_to};
    strings seen = {0};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (!folders[i])
            continue;
        const char *folder = path_absolute(arena, folders[i]);
        if (*folders[i] != '/' || strings_have(seen, folder))
            return error_set(error, ERROR_INPUT,
                             "%s will not do: to sign or promote, --out, --sign-into and "
                             "--promote-to must be different absolute folders, which the "
                             "runner " CI_RELEASE_RUNNER " can reach",
                             folders[i]);
        PUSH(arena, seen, folder);
    }
    return true;
}

static bool check_no_cell_on_release_runner(const struct matrix_report *report, struct error *error)
{
    FOR_EACH (row, report->rows)
        if (strings_have((*row)->cell->tags, CI_RELEASE_RUNNER))
            return error_set(error, ERROR_INPUT,
                             "%s sends the cell %s to " CI_RELEASE_RUNNER ", the runner that has "
                             "the signing key; give its `runner` another tag",
                             report->file, (*row)->cell->name);
    return true;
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
    if (!check_no_password(config, error) || !check_release_folders(config, error) ||
        !check_no_cell_on_release_runner(report, error))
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
    add_sign_and_promote(config);
    return true;
}

strings ci_job_script(const struct ci_config *config, const struct ci_job *job)
{
    struct arena *arena = config->arena;
    strings script = {0};
    if (config->sign && !job->environment)
        PUSH(arena, script, text_format(arena, KEY_GUARD, text_shell_word(arena, config->sign)));
    if (!job->needs.count)
        PUSH(arena, script, CACHE_GUARD);
    if (job->guard)
        PUSH(arena, script, job->guard);
    PUSH(arena, script, job->command);
    return script;
}
