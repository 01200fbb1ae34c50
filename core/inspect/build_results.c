#include "inspect/build_results.h"

#include "util/json.h"
#include "util/path.h"

const char *build_result_path(const struct stack *stack, const struct node *node)
{
    if (node->external)
        return node->external->found_in;
    return build_prefix_on_host(stack->project->arena, stack->planned->plan.builds[node->index]);
}

json_t *build_result_json(const struct stack *stack, const struct node *node)
{
    const struct build *build = stack->planned->plan.builds[node->index];
    json_t *report = json_object();
    json_set_text(report, "id", node->id);
    json_set_text(report, "name", node->recipe->name);
    json_set_text(report, "variant", node->identity.variant);
    json_set_text(report, "version", node->version);
    json_set_text(report, "key", build->key);
    json_set_text(report, "status", run_stage_status(&stack->tasks, node));
    json_set_text(report, "prefix", node->layout.prefix);
    json_set_text(report, "path", build_result_path(stack, node));
    json_set_text(report, "log", build->log);
    return report;
}

static json_t *phases_json(const struct task *task)
{
    json_t *list = json_array();
    FOR_EACH (phase, task->phases) {
        json_t *object = json_pack("{sf sf}", "wall", phase->wall, "cpu", phase->cpu);
        json_set_text(object, "name", phase->name);
        json_array_append_new(list, object);
    }
    return list;
}

json_t *build_tasks_json(task_list tasks)
{
    json_t *list = json_array();
    FOR_EACH (each, tasks) {
        const struct task *task = *each;
        json_t *inputs = json_array();
        FOR_EACH (input, task->inputs)
            json_array_append_new(inputs, json_string(path_name((*input)->product)));
        json_array_append_new(list,
                              json_pack("{ss ss ss so sf sf so}", "id", path_name(task->product),
                                        "subject", task->subject, "outcome", task_outcome(task),
                                        "after", inputs, "started", task->started, "ended",
                                        task->ended, "phases", phases_json(task)));
    }
    return list;
}
