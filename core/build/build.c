#include "build/build.h"

#include "audit/audit.h"
#include "build/compile.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"

struct assignment {
    const struct plan *plan;
    const struct job *job;
    const char *verdict; // the file that says that the audit passed
};

static bool build_and_audit(const struct workplace *place, const void *context, struct error *error)
{
    const struct assignment *it = context;
    if (!compile_job(place, it->plan, it->job, error))
        return false;
    progress_report(place->progress, PROGRESS_PHASE, place->subject, "audit");
    return audit_job(it->plan, it->job, error) && file_write(it->verdict, "", error);
}

static struct task *task_for(struct arena *arena, const struct plan *plan, const struct job *job)
{
    const char *key =
        hash_text(arena, text_format(arena, "%s %s", job->key, audit_key(arena, plan, job)));
    const char *verdict = store_path(arena, plan->home, STORE_AUDITS, job->node->id, key);
    bool built = path_exists(job->entry);
    if (built && path_exists(verdict))
        return NULL;
    struct assignment *assignment = NEW(arena, struct assignment);
    *assignment = (struct assignment){plan, job, verdict};
    struct task *task = NEW(arena, struct task);
    *task = (struct task){.subject = job->node->id,
                          .outcome = built ? "audited" : "built",
                          .run = build_and_audit,
                          .context = assignment};
    return task;
}

task_list build_tasks(struct arena *arena, const struct plan *plan)
{
    task_list tasks = {0};
    struct task **by_node = NEW_ARRAY(arena, struct task *, plan->graph->nodes.count);
    FOR_EACH (node, plan->graph->nodes) {
        const struct job *job = plan->jobs[(*node)->index];
        struct task *task = job && !(*node)->external ? task_for(arena, plan, job) : NULL;
        if (!task)
            continue;
        by_node[(*node)->index] = task;
        PUSH(arena, tasks, task);
        // Not only the edges: an entry between two missing ones may still be in the store.
        node_list closure = node_closure(arena, *node);
        FOR_EACH (input, closure)
            if (by_node[(*input)->index])
                task_follow(arena, task, by_node[(*input)->index]);
    }
    return tasks;
}
