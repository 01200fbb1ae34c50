#include "build/packaging.h"
#include "cli/command.h"
#include "cli/execution.h"
#include "cli/publishing.h"
#include "util/json.h"
#include "util/path.h"

#include <stdio.h>

static void add_rpms(struct session *session, const struct publishing *publishing, size_t position,
                     json_t *report)
{
    const struct bundle *bundle = publishing->edition.bundles.items[position];
    strings paths = {0};
    FOR_EACH (name, edition_entry(&publishing->edition, position)->files) {
        const char *place = manifest_place(session->arena, *name),
                   *path = path_join(session->arena, publishing->repository.folder, place);
        if (place == *name)
            PUSH(session->arena, paths, path);
        else
            json_set_text(report, text_ends(path, ".src.rpm") ? "source_rpm" : "debuginfo_rpm",
                          path);
    }
    json_set_text(report, "rpm_name", bundle->name);
    json_set_text(report, "release", bundle_release(session->arena, bundle, &session->target));
    json_object_set_new(report, "rpms", json_strings(paths));
}

static void report_json(struct session *session, const struct building *building,
                        const struct publishing *publishing, const struct agenda *agenda)
{
    bundle_list bundles = publishing->edition.bundles;
    json_t *packages = json_array();
    json_t *report = json_pack("{s:s, s:b, s:o}", "variant", session->request.variant, "changed",
                               publishing->changed, "packages", packages);
    json_object_set_new(report, "tasks", execution_json(agenda));
    json_set_text(report, "repository", publishing->repository.folder);
    FOR_EACH (node, building->examination.nodes) {
        json_t *package = building_json(session->arena, building, *node);
        json_object_set_new(package, "rpms", json_array());
        for (size_t i = 0; i < bundles.count; i++)
            if (bundles.items[i]->job && bundles.items[i]->job->node == *node)
                add_rpms(session, publishing, i, package);
        json_array_append_new(packages, package);
    }
    for (size_t i = 0; i < bundles.count; i++)
        if (!bundles.items[i]->job)
            add_rpms(session, publishing, i,
                     json_section(report, bundle_subject(bundles.items[i])));
    session_print_json(session, report);
}

static void report_text(struct session *session, const struct publishing *publishing)
{
    struct arena *arena = session->arena;
    const struct edition *edition = &publishing->edition;
    strings wanted = {0};
    printf("%s%s\n", publishing->shown, publishing->changed ? "" : " is up to date");
    for (size_t i = 0; i < edition->bundles.count; i++) {
        const struct job *job = edition->bundles.items[i]->job;
        FOR_EACH (name, edition_entry(edition, i)->files)
            if (manifest_place(arena, *name) == *name)
                printf("  %s\n", *name);
        if (edition->bundles.items[i]->kind == BUNDLE_STACK && !session->options.words.count)
            wanted = (strings){.items = &edition->bundles.items[i]->name, .count = 1};
        if (job && (session->options.only.count ? strings_have(session->options.only, job->node->id)
                                                : job->node->root))
            PUSH(arena, wanted, job->node->rpm_name);
    }
    const char *repo_file =
        text_format(arena, "%s/%s.repo", publishing->shown, publishing->repository.name);
    if (wanted.count)
        printf("To install: sudo cp %s /etc/yum.repos.d/ && sudo dnf install %s\n",
               text_shell_word(arena, repo_file), strings_join(arena, wanted, " "));
    if (bundles_have_settings(edition->bundles) || !bundles_have_settings(publishing->bundles))
        fputs(network_table(arena, &session->graph), stdout);
    else
        puts("The network settings stay as they were published; to change them, leave out --only");
}

static bool run(struct session *session, struct error *error)
{
    struct building building = {0};
    struct publishing publishing = {0};
    if (!session_resolve(session, session->options.words, error) ||
        !examination_make(session, &building.examination, error))
        return false;
    examination_require_packaging(session, &building.examination);
    if (session->options.print_missing) {
        building_print_missing(session, &building.examination);
        return true;
    }
    struct agenda agenda = {.arena = session->arena};
    if (!building_plan(session, &building, error) ||
        !publishing_prepare(session, &building, &publishing, error) ||
        !building_list(session, &building, &agenda, error))
        return false;
    packaging_tasks(&agenda, &building.plan, publishing.edition.bundles);
    if (!execution_run(session, &agenda, error) ||
        !publishing_run(session, &building, &publishing, error))
        return false;
    if (session->options.json)
        report_json(session, &building, &publishing, &agenda);
    else
        report_text(session, &publishing);
    return true;
}

const struct command command_rpm = {
    .name = "rpm",
    .arguments = "[SPEC...]",
    .summary = "build a stack, and publish its RPMs as a repository",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_ONLY | OPTIONS_SANDBOX | OPTIONS_BUILD |
                     OPTIONS_CACHE | OPTIONS_EXECUTOR | OPTIONS_REPOSITORY | OPTIONS_PUBLISH |
                     OPTIONS_JSON,
    .works = true,
    .run = run,
};
