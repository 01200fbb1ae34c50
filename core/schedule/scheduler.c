#include "schedule/scheduler.h"

#include "schedule/jobserver.h"
#include "schedule/worker.h"

#include <poll.h>

enum { TICK_MILLISECONDS = 250 };

struct scheduler {
    struct arena *arena;
    const struct progress *progress;
    struct jobserver jobserver;
    task_list ready;
    VECTOR(struct worker) running;
    struct pollfd *watched; // each worker's pipe, then the jobserver's
    struct error *error;
    bool failed, keep_going;
    bool stopped; // no more tasks may start
    double started;
};

static void weigh_chains(task_list tasks)
{
    for (size_t i = tasks.count; i-- > 0;) {
        struct task *task = tasks.items[i];
        task->unfinished_inputs = 0;
        FOR_EACH (input, task->inputs)
            task->unfinished_inputs += (*input)->state != TASK_DONE;
        task->chain_weight = task->weight;
        FOR_EACH (dependent, task->dependents)
            if ((*dependent)->chain_weight + task->weight > task->chain_weight)
                task->chain_weight = (*dependent)->chain_weight + task->weight;
    }
}

static bool goes_before(const struct task *task, const struct task *other)
{
    if (task->frees_tree != other->frees_tree)
        return task->frees_tree;
    return task->chain_weight > other->chain_weight;
}

static struct task *take_next(task_list *ready)
{
    size_t best = 0;
    for (size_t i = 1; i < ready->count; i++)
        if (goes_before(ready->items[i], ready->items[best]))
            best = i;
    struct task *task = ready->items[best];
    ready->items[best] = ready->items[--ready->count];
    return task;
}

static bool wants_token(const struct scheduler *scheduler)
{
    return scheduler->ready.count && !scheduler->stopped;
}

// make runs its first job without taking a token. So the scheduler takes one token for each task
// that it starts.
static void start_tasks(struct scheduler *scheduler)
{
    if (!scheduler->running.count)
        jobserver_refill(&scheduler->jobserver);
    while (wants_token(scheduler) && jobserver_take(&scheduler->jobserver)) {
        struct worker worker;
        struct task *task = take_next(&scheduler->ready);
        task->started = clock_seconds() - scheduler->started;
        const char *make_flags = jobserver_variable(scheduler->arena, &scheduler->jobserver);
        if (worker_start(scheduler->arena, task, make_flags, &worker, scheduler->error))
            PUSH(scheduler->arena, scheduler->running, worker);
        else
            scheduler->failed = scheduler->stopped = true;
    }
}

static void record_failure(struct scheduler *scheduler, struct error *failure)
{
    scheduler->stopped = !scheduler->keep_going;
    if (scheduler->running.count && scheduler->stopped)
        progress_report(scheduler->progress, PROGRESS_NOTE, NULL,
                        "%s\nLetting the running tasks finish, so that their work is kept. Ctrl-C "
                        "stops them.",
                        failure->text);
    if (scheduler->failed)
        error_set(scheduler->error, scheduler->error->kind, "%s\n\n%s", scheduler->error->text,
                  failure->text);
    else
        error_set(scheduler->error, failure->kind, "%s", failure->text);
    scheduler->failed = true;
    error_clear(failure);
}

static void finish_worker(struct scheduler *scheduler, size_t position)
{
    struct worker worker = scheduler->running.items[position];
    scheduler->running.items[position] = scheduler->running.items[--scheduler->running.count];
    jobserver_give(&scheduler->jobserver);
    progress_report(scheduler->progress, PROGRESS_DONE, worker.task->subject, "%s",
                    worker.failure.text ? "failed" : worker.task->outcome);
    worker.task->ended = clock_seconds() - scheduler->started;
    worker.task->state = worker.failure.text ? TASK_FAILED : TASK_DONE;
    if (worker.failure.text) {
        task_set_failure(scheduler->arena, worker.task, worker.failure.text);
        error_set(&worker.failure, worker.failure.kind, "%s", worker.task->failure);
        record_failure(scheduler, &worker.failure);
        return;
    }
    FOR_EACH (dependent, worker.task->dependents)
        if (--(*dependent)->unfinished_inputs == 0 && (*dependent)->state == TASK_WAITING)
            PUSH(scheduler->arena, scheduler->ready, *dependent);
}

static void wait_for_events(struct scheduler *scheduler)
{
    size_t count = scheduler->running.count;
    for (size_t i = 0; i < count; i++)
        scheduler->watched[i] =
            (struct pollfd){.fd = scheduler->running.items[i].pipe, .events = POLLIN};
    scheduler->watched[count] = (struct pollfd){.fd = scheduler->jobserver.own, .events = POLLIN};
    poll(scheduler->watched, count + wants_token(scheduler), TICK_MILLISECONDS);
    for (size_t i = count; i-- > 0;)
        if (scheduler->watched[i].revents &&
            !worker_listen(&scheduler->running.items[i], scheduler->progress))
            finish_worker(scheduler, i);
    progress_tick(scheduler->progress);
}

bool scheduler_run(const struct task_graph *task_graph, const struct schedule *schedule,
                   struct error *error)
{
    struct arena *arena = task_graph->arena;
    task_list tasks = task_graph->tasks;
    struct scheduler scheduler = {.arena = arena,
                                  .progress = schedule->progress,
                                  .error = error,
                                  .keep_going = schedule->keep_going,
                                  .started = schedule->started};
    scheduler.watched = NEW_ARRAY(arena, struct pollfd, tasks.count + 1);
    weigh_chains(tasks);
    FOR_EACH (task, tasks)
        if (!(*task)->unfinished_inputs && (*task)->state == TASK_WAITING)
            PUSH(arena, scheduler.ready, *task);
    scheduler.failed = scheduler.stopped =
        !jobserver_open(&scheduler.jobserver, schedule->jobs, error);
    while (scheduler.running.count || wants_token(&scheduler)) {
        start_tasks(&scheduler);
        wait_for_events(&scheduler);
    }
    jobserver_close(&scheduler.jobserver);
    return !scheduler.failed;
}
