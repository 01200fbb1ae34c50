#include "build/packaging.h"

#include "build/build.h"
#include "build/obtain.h"
#include "package/rpmbuild.h"
#include "store/usage.h"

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

static bool obtain(const struct workplace *place, const void *context, struct error *error)
{
    const struct assignment *it = context;
    return obtain_entry(place, it->plan, rpmbuild_entry(place->arena, it->plan, it->bundle),
                        package, it, error);
}

static void follow_builds(struct agenda *agenda, struct task *task, const struct plan *plan,
                          const struct node *node)
{
    node_list nodes = node_closure(agenda->arena, node);
    PUSH(agenda->arena, nodes, (struct node *)node);
    FOR_EACH (each, nodes) {
        const struct job *job = plan->jobs[(*each == node ? node : node_as_compiled(*each))->index];
        if (!(*each)->external)
            agenda_follow(agenda, task,
                          agenda_find(agenda, build_verdict(agenda->arena, plan, job)));
    }
}

void packaging_tasks(struct agenda *agenda, const struct plan *plan, bundle_list bundles)
{
    FOR_EACH (bundle, bundles) {
        const char *entry = rpmbuild_entry(agenda->arena, plan, *bundle);
        if (usage_take(plan->home, entry) || agenda_find(agenda, entry))
            continue;
        struct assignment *assignment = NEW(agenda->arena, struct assignment);
        *assignment = (struct assignment){plan, *bundle};
        struct task *task = agenda_add(agenda, (struct task){.product = entry,
                                                             .subject = bundle_subject(*bundle),
                                                             .outcome = "packaged",
                                                             .run = obtain,
                                                             .context = assignment,
                                                             .weight = 1});
        if ((*bundle)->job)
            follow_builds(agenda, task, plan, (*bundle)->job->node);
    }
}
