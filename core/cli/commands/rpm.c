#include "cli/command.h"
#include "inspect/build_results.h"
#include "util/json.h"
#include "util/path.h"

#include <stdio.h>

static void add_rpms(struct invocation *call, const struct publish_stage *publishing,
                     const struct source_package *package, json_t *report)
{
    const struct record_entry *entry = record_current(&publishing->record, package->name);
    strings paths = {0};
    FOR_EACH (name, entry->files) {
        const char *place = record_rpm_place(call->arena, &publishing->record, *name),
                   *path = path_join(call->arena, publishing->repository.folder, place);
        if (record_place(call->arena, *name) == *name)
            PUSH(call->arena, paths, path);
        else
            json_set_text(report, text_ends(path, ".src.rpm") ? "source_rpm" : "debuginfo_rpm",
                          path);
    }
    json_set_text(report, "rpm_name", entry->name);
    json_set_text(report, "release", entry->release);
    json_object_set_new(report, "rpms", json_strings(paths));
}

static void report_json(struct invocation *call, const struct stack *stack, task_list tasks)
{
    const struct publish_stage *publishing = stack->publishing;
    json_t *packages = json_array();
    json_t *report = json_pack("{s:s, s:b, s:o}", "variant", call->project.variant.variant,
                               "changed", publishing->changed, "packages", packages);
    json_object_set_new(report, "tasks", build_tasks_json(tasks));
    json_set_text(report, "repository", publishing->repository.folder);
    json_object_set_new(report, "publication",
                        json_integer((json_int_t)publishing->record.publications.count));
    json_set_text(report, "base", publishing->record.base);
    json_set_text(report, "distro_sync", publishing->report.distro_sync);
    FOR_EACH (node, stack->planned->build_host.nodes) {
        json_t *package = build_result_json(stack, *node);
        json_object_set_new(package, "rpms", json_array());
        FOR_EACH (selected, publishing->selected)
            if ((*selected)->build && (*selected)->build->node == *node)
                add_rpms(call, publishing, *selected, package);
        json_array_append_new(packages, package);
    }
    FOR_EACH (selected, publishing->selected)
        if (!(*selected)->build)
            add_rpms(call, publishing, *selected,
                     json_section(report, source_package_subject(*selected)));
    invocation_print_json(call, report);
}

// A node that installs a whole stack gets the whole of its base too.
static const char *install_line(struct invocation *call, const struct publish_stage *publishing,
                                strings wanted)
{
    struct arena *arena = call->arena;
    const struct repository *repository = &publishing->repository;
    strings files = {0}, names = {0};
    if (publishing->record.base) {
        const char *base = publishing->record.base;
        const char *folder = published_folder(call->project.base, publishing->options);
        const char *file = text_format(arena, "%s/%s.repo", folder, base);
        if (path_exists(file))
            PUSH(arena, files, file);
        if (publishing->base_stack && text_starts(wanted.items[0], "stack-"))
            PUSH(arena, names, publishing->base_stack);
    }
    PUSH(arena, files, text_format(arena, "%s/%s.repo", repository->shown, repository->variant));
    strings_add_all(arena, &names, wanted);
    return text_format(arena, "To install: sudo cp %s /etc/yum.repos.d/ && sudo dnf install %s",
                       strings_shell_line(arena, files), strings_join(arena, names, " "));
}

static void report_text(struct invocation *call, const struct stack *stack)
{
    const struct publish_stage *publishing = stack->publishing;
    struct arena *arena = call->arena;
    const struct repository *repository = &publishing->repository;
    strings wanted = {0};
    printf("%s%s\n", repository->shown, publishing->changed ? "" : " is up to date");
    FOR_EACH (package, publishing->selected) {
        const struct build *build = (*package)->build;
        strings files = record_current(&publishing->record, (*package)->name)->files;
        FOR_EACH (name, files)
            if (record_place(arena, *name) == *name)
                printf("  %s\n", record_rpm_place(arena, &publishing->record, *name));
        if ((*package)->kind == PACKAGE_META && !call->options.words.count)
            wanted = (strings){.items = &(*package)->name, .count = 1};
        if (build && (call->options.plan.only.count
                          ? identity_is_among(&build->node->identity, call->options.plan.only)
                          : build->node->root))
            PUSH(arena, wanted, build->node->rpm_name);
    }
    if (wanted.count)
        puts(install_line(call, publishing, wanted));
    if (source_packages_have_settings(publishing->selected) ||
        !source_packages_have_settings(publishing->packages.all))
        fputs(network_table(arena, &stack->graph), stdout);
    else
        puts("The network settings stay as they were published; to change them, leave out --only");
}

static bool run(struct invocation *call, struct error *error)
{
    call->options.plan.packaging = true;
    struct pipeline pipeline = invocation_pipeline(call);
    struct stack stack = invocation_stack(call);
    stack.publish = &call->options.publish;
    task_list tasks;
    if (call->options.print_missing)
        return invocation_resolve(call, &stack.graph, error) &&
               invocation_print_missing(call, &stack.graph, error);
    if (!invocation_open_project(call, error) ||
        !pipeline_make_one(&pipeline, &stack, &tasks, error))
        return false;
    if (call->options.json)
        report_json(call, &stack, tasks);
    else
        report_text(call, &stack);
    return true;
}

const struct command command_rpm = {
    .name = "rpm",
    .arguments = "[SPEC...]",
    .summary = "build a stack, and publish its RPMs as a repository",
    .option_groups = OPTIONS_RESOLVE | OPTIONS_ONLY | OPTIONS_SANDBOX | OPTIONS_BUILD |
                     OPTIONS_CACHE | OPTIONS_EXECUTOR | OPTIONS_FAILURE | OPTIONS_REPOSITORY |
                     OPTIONS_PUBLISH | OPTIONS_JSON,
    .works = true,
    .run = run,
};
