#include "build/packaging.h"

#include "package/rpmbuild.h"
#include "util/path.h"

struct assignment {
    const struct plan *plan;
    const struct bundle *bundle;
};

static bool package(const struct workplace *place, const void *context, struct error *error)
{
    const struct assignment *it = context;
    progress_report(place->progress, PROGRESS_PHASE, place->subject, "package");
    return rpmbuild_run(place->arena, it->plan, it->bundle, error);
}

task_list packaging_tasks(struct arena *arena, const struct plan *plan, bundle_list bundles)
{
    task_list tasks = {0};
    FOR_EACH (bundle, bundles) {
        if (path_exists(rpmbuild_entry(arena, plan, *bundle)))
            continue;
        struct assignment *assignment = NEW(arena, struct assignment);
        *assignment = (struct assignment){plan, *bundle};
        struct task *task = NEW(arena, struct task);
        *task = (struct task){.subject = (*bundle)->job ? (*bundle)->job->node->id : "network",
                              .outcome = "packaged",
                              .run = package,
                              .context = assignment};
        PUSH(arena, tasks, task);
    }
    return tasks;
}
