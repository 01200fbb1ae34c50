#include "build/package_tasks.h"

#include "build/kept_tree.h"
#include "build/reuse_or_make.h"
#include "package/describe.h"
#include "rpm/rpmbuild.h"
#include "store/gc_guard.h"

struct package_task {
    const struct plan *plan;
    const struct source_package *source_package;
    const char *entry;
};

static bool make_rpms(const struct task_context *context, const void *argument, struct error *error)
{
    const struct package_task *task = argument;
    progress_report(context->progress, PROGRESS_PHASE, context->subject, "package");
    struct package package;
    return package_describe(context->arena, task->plan, task->source_package, &package, error) &&
           rpmbuild_run(task->plan, &package, error);
}

static bool obtain_rpms(const struct task_context *context, const void *argument,
                        struct error *error)
{
    const struct package_task *task = argument;
    const struct build *build = task->source_package->build;
    if (!reuse_or_make(context, task->plan, task->entry, make_rpms, task, error))
        return build && kept_tree_after_failure(context, task->plan, build, "package", error);
    if (build)
        kept_tree_after_success(context, task->plan, build);
    return true;
}

static void follow_builds(struct task_graph *task_graph, struct task *task, struct task **builds,
                          const struct node *node)
{
    node_list closure = node_closure(task_graph->arena, node);
    FOR_EACH (input, closure)
        task_graph_follow(task_graph, task, builds[node_as_compiled(*input)->index]);
    task_graph_follow(task_graph, task, builds[node->index]);
}

void package_tasks(struct task_graph *task_graph, const struct plan *plan, struct task **builds,
                   source_package_list source_packages)
{
    FOR_EACH (source_package, source_packages) {
        const char *entry = rpmbuild_entry(task_graph->arena, plan, *source_package);
        if (gc_keep(plan->home, entry) || task_graph_find(task_graph, entry))
            continue;
        struct package_task *argument = NEW(task_graph->arena, struct package_task);
        *argument = (struct package_task){plan, *source_package, entry};
        struct task *task = task_graph_add(
            task_graph, (struct task){.product = entry,
                                      .subject = source_package_subject(*source_package),
                                      .outcome = "packaged",
                                      .run = obtain_rpms,
                                      .context = argument,
                                      .plan = plan,
                                      .build = (*source_package)->build,
                                      .weight = 1});
        if (builds && task->build)
            follow_builds(task_graph, task, builds, task->build->node);
        struct task *compiling = builds && task->build ? builds[task->build->node->index] : NULL;
        if (compiling)
            compiling->keep_tree = task->frees_tree = true;
        FOR_EACH (build, (*source_package)->settings_builds)
            if (builds)
                follow_builds(task_graph, task, builds, (*build)->node);
    }
}
