#include "build/build.h"

#include "audit/audit.h"
#include "build/compile.h"
#include "build/obtain.h"
#include "store/store.h"
#include "store/usage.h"
#include "util/file.h"
#include "util/hash.h"

#include <sys/stat.h>

struct assignment {
    const struct plan *plan;
    const struct job *job;
    const char *verdict; // the file that says that the audit passed
    bool built;
};

static bool compile(const struct workplace *place, const void *context, struct error *error)
{
    const struct assignment *it = context;
    return compile_job(place, it->plan, it->job, error);
}

static bool build_and_audit(const struct workplace *place, const void *context, struct error *error)
{
    const struct assignment *it = context;
    if (!it->built && !obtain_entry(place, it->plan, it->job->entry, compile, it, error))
        return false;
    progress_report(place->progress, PROGRESS_PHASE, place->subject, "audit");
    return audit_job(it->plan, it->job, error) && file_write(it->verdict, "", error);
}

const char *build_verdict(struct arena *arena, const struct plan *plan, const struct job *job)
{
    const char *key =
        hash_text(arena, text_format(arena, "%s %s", job->key, audit_key(arena, plan, job)));
    return store_path(arena, plan->home, STORE_AUDITS, job->node->recipe->name, key);
}

// A source's size says more of its build's length than anything else that is known beforehand.
static int weight_of(const struct job *job)
{
    struct stat status = {0};
    stat(job->source.path, &status);
    return 10 + (int)(status.st_size >> 16);
}

static struct task *task_for(struct agenda *agenda, const struct plan *plan, const struct job *job,
                             const char *verdict)
{
    bool built = usage_take(plan->home, job->entry);
    if (built && usage_take(plan->home, verdict))
        return NULL;
    struct assignment *assignment = NEW(agenda->arena, struct assignment);
    *assignment = (struct assignment){plan, job, verdict, built};
    return agenda_add(agenda, (struct task){.product = verdict,
                                            .subject = job->node->id,
                                            .outcome = built ? "audited" : OUTCOME_BUILT,
                                            .run = build_and_audit,
                                            .context = assignment,
                                            .weight = built ? 1 : weight_of(job)});
}

struct task **build_tasks(struct agenda *agenda, const struct plan *plan)
{
    struct arena *arena = agenda->arena;
    struct task **by_node = NEW_ARRAY(arena, struct task *, plan->graph->nodes.count);
    FOR_EACH (node, plan->graph->nodes) {
        const struct job *job = plan->jobs[(*node)->index];
        if (!job || (*node)->external)
            continue;
        const char *verdict = build_verdict(arena, plan, job);
        struct task **task = &by_node[(*node)->index];
        if ((*task = agenda_find(agenda, verdict)) ||
            !(*task = task_for(agenda, plan, job, verdict)))
            continue;
        // Not only the edges: an entry between two missing ones may still be in the store.
        node_list closure = node_closure(arena, *node);
        FOR_EACH (input, closure) {
            agenda_follow(agenda, *task, by_node[(*input)->index]);
            if ((*input)->against)
                agenda_follow(agenda, *task, by_node[(*input)->against->index]);
        }
    }
    return by_node;
}
