#include "build/agenda.h"

struct task *agenda_find(const struct agenda *agenda, const char *product)
{
    return map_get(&agenda->by_product, product);
}

struct task *agenda_add(struct agenda *agenda, struct task task)
{
    struct task *added = NEW(agenda->arena, struct task);
    *added = task;
    PUSH(agenda->arena, agenda->tasks, added);
    map_put(agenda->arena, &agenda->by_product, task.product, added);
    return added;
}

void agenda_follow(struct agenda *agenda, struct task *task, struct task *input)
{
    if (!input)
        return;
    PUSH(agenda->arena, input->dependents, task);
    PUSH(agenda->arena, task->inputs, input);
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
