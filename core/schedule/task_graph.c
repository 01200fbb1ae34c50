#include "schedule/task_graph.h"

struct task *task_graph_find(const struct task_graph *task_graph, const char *product)
{
    return map_get(&task_graph->by_product, product);
}

struct task *task_graph_add(struct task_graph *task_graph, struct task task)
{
    struct task *added = NEW(task_graph->arena, struct task);
    *added = task;
    PUSH(task_graph->arena, task_graph->tasks, added);
    map_put(task_graph->arena, &task_graph->by_product, task.product, added);
    return added;
}

void task_graph_follow(struct task_graph *task_graph, struct task *task, struct task *input)
{
    if (!input)
        return;
    PUSH(task_graph->arena, input->dependents, task);
    PUSH(task_graph->arena, task->inputs, input);
}

void task_graph_truncate(struct task_graph *task_graph, size_t count)
{
    while (task_graph->tasks.count > count) {
        struct task *last = task_graph->tasks.items[--task_graph->tasks.count];
        map_put(task_graph->arena, &task_graph->by_product, last->product, NULL);
        // The task added last is also the last dependent of each of its inputs, since a task gets
        // all its inputs before the next task is added.
        FOR_EACH (input, last->inputs)
            (*input)->dependents.count--;
    }
}

void task_set_failure(struct arena *arena, struct task *task, const char *text)
{
    task->failure = task->shell_command
                        ? text_format(arena, "%s\n  shell: %s", text, task->shell_command)
                        : text_copy(arena, text);
}

const char *task_outcome(const struct task *task)
{
    if (task->state == TASK_WAITING)
        return "not started";
    return task->state == TASK_DONE ? task->outcome : "failed";
}

const char *tasks_failures(struct arena *arena, task_list tasks)
{
    strings texts = {0};
    FOR_EACH (task, tasks)
        if ((*task)->failure)
            PUSH(arena, texts, (*task)->failure);
    return texts.count ? strings_join(arena, texts, "\n\n") : NULL;
}
