#include "build/build_tasks.h"

#include "audit/audit.h"
#include "build/compile.h"
#include "build/kept_tree.h"
#include "build/reuse_or_make.h"
#include "store/gc_guard.h"
#include "store/store.h"
#include "util/file.h"
#include "util/hash.h"

#include <sys/stat.h>

#define BUILT_SOMETHING_ELSE                                                                       \
    "it built something else. Either the project changed while it waited, or its node's "          \
    "packages differ from this host's, which a pinned root mends"

struct build_task {
    const struct plan *plan;
    const struct build *build;
    const char *audit_stamp;
    bool only_audit; // the store has the build already
};

static bool compile(const struct task_context *context, const void *argument, struct error *error)
{
    const struct build_task *task = argument;
    return compile_build(context, task->plan, task->build, error);
}

static bool build_and_audit(const struct task_context *context, const void *argument,
                            struct error *error)
{
    const struct build_task *task = argument;
    if (!task->only_audit &&
        !reuse_or_make(context, task->plan, task->build->entry, compile, task, error))
        return false;
    progress_report(context->progress, PROGRESS_PHASE, context->subject, "audit");
    if (!audit_build(task->plan, task->build, error))
        return kept_tree_after_failure(context, task->plan, task->build, "audit", error);
    if (!context->keep_tree)
        kept_tree_after_success(context, task->plan, task->build);
    return file_write(task->audit_stamp, "", error);
}

const char *build_audit_stamp(struct arena *arena, const struct plan *plan,
                              const struct build *build)
{
    const char *both_keys = text_format(arena, "%s %s", build->key, audit_key(arena, plan, build));
    return store_path(arena, plan->home, STORE_AUDITS, build->node->recipe->name,
                      hash_text(arena, both_keys));
}

// Before a build, the size of its source is the best guess at how long it will take.
static int weight_of(const struct build *build)
{
    struct stat status = {0};
    stat(build->source.path, &status);
    return 10 + (int)(status.st_size >> 16);
}

// NULL if the store has both the build and its audit stamp.
static struct task *add_task(struct task_graph *task_graph, const struct plan *plan,
                             const struct build *build, const char *audit_stamp)
{
    bool built = gc_keep(plan->home, build->entry);
    if (built && gc_keep(plan->home, audit_stamp))
        return NULL;
    struct build_task *argument = NEW(task_graph->arena, struct build_task);
    *argument = (struct build_task){plan, build, audit_stamp, built};
    return task_graph_add(task_graph, (struct task){.product = audit_stamp,
                                                    .subject = build->node->id,
                                                    .outcome = built ? "audited" : OUTCOME_BUILT,
                                                    .run = build_and_audit,
                                                    .context = argument,
                                                    .plan = plan,
                                                    .build = build,
                                                    .no_product_advice = BUILT_SOMETHING_ELSE,
                                                    .weight = built ? 1 : weight_of(build)});
}

// A task waits for the node's whole closure. Its direct dependency may be in the store, and so have
// no task, while a dependency further down is missing.
static void follow_dependencies(struct task_graph *task_graph, const struct node *node,
                                struct task **by_node)
{
    struct task *task = by_node[node->index];
    node_list closure = node_closure(task_graph->arena, node);
    FOR_EACH (input, closure) {
        task_graph_follow(task_graph, task, by_node[(*input)->index]);
        size_t compiled = node_as_compiled_by(node, *input)->index;
        if (compiled != (*input)->index)
            task_graph_follow(task_graph, task, by_node[compiled]);
    }
}

struct task **build_tasks(struct task_graph *task_graph, const struct plan *plan)
{
    struct arena *arena = task_graph->arena;
    struct task **by_node = NEW_ARRAY(arena, struct task *, plan->graph->nodes.count);
    FOR_EACH (node, plan->graph->nodes) {
        size_t index = (*node)->index;
        const struct build *build = plan->builds[index];
        if (!build || (*node)->external)
            continue;
        // The base's nodes are built and audited under the base's own plan and rules.
        const struct plan *owner = (*node)->in_base ? plan->base : plan;
        build = owner->builds[index];
        const char *audit_stamp = build_audit_stamp(arena, owner, build);
        struct task *shared = task_graph_find(task_graph, audit_stamp);
        by_node[index] = shared ? shared : add_task(task_graph, owner, build, audit_stamp);
        if (!by_node[index] || shared)
            continue;
        by_node[index]->subject = (*node)->id;
        follow_dependencies(task_graph, *node, by_node);
    }
    return by_node;
}
