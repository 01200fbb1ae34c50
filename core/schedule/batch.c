#include "schedule/batch.h"

#include "schedule/slurm.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <signal.h>
#include <string.h>

enum {
    // To spare a large cluster's controller, the pause between polls grows by a second each minute.
    LONGEST_PAUSE = 10,
    SECONDS_PER_PAUSE = 60,
    // How long squeue may fail, or other runs' jobs may fill the submit limit, before the run ends.
    PATIENCE_SECONDS = 600,
    // How long to wait after a refused submission, unless one of our jobs ends first.
    RESUBMIT_SECONDS = 30,
};

enum job_state { JOB_UNSUBMITTED, JOB_QUEUED, JOB_RUNNING, JOB_ENDED };

struct batch_job {
    struct task *task;
    enum job_state state;
    const char *id;
    const char *shown_reason; // why the job waits, as the user was last told
};

struct batch_queue {
    struct arena *arena;
    const struct schedule *schedule;
    const struct batch *batch;
    VECTOR(struct batch_job) jobs; // each comes after its inputs
    double next_submission;        // the earliest time to try sbatch again
    double last_job_seen;          // when Slurm last held a job of ours
    bool refusal_shown;
};

static struct batch_job *job_of(const struct batch_queue *queue, const struct task *task)
{
    FOR_EACH (job, queue->jobs)
        if (job->task == task)
            return job;
    return NULL;
}

static bool is_active(const struct batch_job *job)
{
    return job && (job->state == JOB_QUEUED || job->state == JOB_RUNNING);
}

static strings active_ids(struct arena *arena, const struct batch_queue *queue)
{
    strings ids = {0};
    FOR_EACH (job, queue->jobs)
        if (is_active(job))
            PUSH(arena, ids, job->id);
    return ids;
}

static bool all_ended(const struct batch_queue *queue)
{
    FOR_EACH (job, queue->jobs)
        if (job->state != JOB_ENDED)
            return false;
    return true;
}

static bool submit(struct batch_queue *queue, struct batch_job *job, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const struct batch *batch = queue->batch;
    struct slurm_request request = {
        .name = text_format(arena, "hpcbuild %s", job->task->subject),
        .partition = batch->partition,
        .account = batch->account,
        .time = batch->time,
        .cores = batch->cores,
        .logs = batch->logs,
        .command = job->task->command,
    };
    // Slurm refuses a dependency on a job that it has forgotten, so ended inputs are left out.
    FOR_EACH (input, job->task->inputs) {
        const struct batch_job *input_job = job_of(queue, *input);
        if (is_active(input_job))
            PUSH(arena, request.after, input_job->id);
    }
    job->id = text_copy(queue->arena, slurm_submit(arena, &request, error));
    if (!job->id)
        return false;
    job->state = JOB_QUEUED;
    progress_report(queue->schedule->progress, PROGRESS_LOG, job->task->subject, "%s/%s.log",
                    batch->logs, job->id);
    progress_report(queue->schedule->progress, PROGRESS_PHASE, job->task->subject, "job %s queued",
                    job->id);
    return true;
}

// Sites limit a user's jobs with MaxSubmitJobs, or with a filter that has its own wording. So while
// a job of ours is active, any refusal may mean no more than "not yet".
static bool refusal_may_pass(const struct batch_queue *queue, const struct error *refusal)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return active_ids(arena, queue).count ||
           (slurm_hit_submit_limit(refusal) &&
            clock_seconds() - queue->last_job_seen < PATIENCE_SECONDS);
}

// Submits jobs in order, until all are submitted or Slurm refuses one.
static bool submit_jobs(struct batch_queue *queue, struct error *error)
{
    if (clock_seconds() < queue->next_submission)
        return true;
    FOR_EACH (job, queue->jobs) {
        AUTO_ERROR struct error refusal = {0};
        if (job->state != JOB_UNSUBMITTED || submit(queue, job, &refusal))
            continue;
        if (!refusal_may_pass(queue, &refusal))
            return error_set(error, ERROR_FAILED, "cannot submit the job for %s: %s",
                             job->task->subject, refusal.text);
        if (!queue->refusal_shown)
            progress_report(queue->schedule->progress, PROGRESS_NOTE, NULL,
                            "Slurm takes no more jobs for now, so the rest are submitted as "
                            "earlier jobs end. %s",
                            refusal.text);
        queue->refusal_shown = true;
        queue->next_submission = clock_seconds() + RESUBMIT_SECONDS;
        break;
    }
    return true;
}

// Ends every job that waits for the failed task, and collects the ids that Slurm must cancel.
static void give_up_dependents(struct batch_queue *queue, const struct task *task, strings *ids)
{
    FOR_EACH (dependent, task->dependents) {
        struct batch_job *job = job_of(queue, *dependent);
        if (!job || job->state == JOB_ENDED)
            continue;
        if (is_active(job))
            PUSH(queue->arena, *ids, job->id);
        job->state = JOB_ENDED;
        progress_report(queue->schedule->progress, PROGRESS_DONE, job->task->subject,
                        "not started");
        give_up_dependents(queue, *dependent, ids);
    }
}

static const char *next_step(const struct task *task, const char *state, bool has_log)
{
    if (text_equal(state, "TIMEOUT"))
        return "give it more with --time, and run the command again to go on";
    if (text_equal(state, "OUT_OF_MEMORY"))
        return "give it more with SBATCH_MEM_PER_NODE, or fewer cores with -j";
    if (text_equal(state, "COMPLETED") && task->no_product_advice)
        return task->no_product_advice;
    if (text_equal(state, "FAILED") && !has_log)
        return "it left no log, so its node may not see this folder; set HPCBUILD_HOME to a "
               "shared one";
    return "run the command again to go on";
}

static const char *describe_failure(const struct batch_queue *queue, const struct batch_job *job,
                                    const char *state)
{
    static const char marker[] = "\nerror: ";
    struct arena *arena = queue->arena;
    enum { LAST_BYTES = 1 << 20 };
    const char *log = text_format(arena, "%s/%s.log", queue->batch->logs, job->id);
    const char *output = file_read_tail(arena, log, 0, LAST_BYTES);
    const char *own_error = output ? strstr(text_format(arena, "\n%s", output), marker) : NULL;
    if (own_error && text_equal(state, "FAILED"))
        return text_format(arena, "%s\n  job:  %s", text_trim(arena, own_error + strlen(marker)),
                           log);
    return text_format(arena, "job %s, for %s, ended as %s; %s\n  job:  %s", job->id,
                       job->task->subject, state, next_step(job->task, state, output), log);
}

// The task's product decides whether the job succeeded. Slurm's state only explains a failure.
static void finish_job(struct batch_queue *queue, struct batch_job *job, const char *state)
{
    struct task *task = job->task;
    // NFS may remember that the product was absent. Listing its folder makes NFS look again.
    folder_names(queue->arena, path_parent(queue->arena, task->product));
    task->ended = clock_seconds() - queue->schedule->started;
    if (job->state != JOB_RUNNING)
        task->started = task->ended;
    task->state = path_exists(task->product) ? TASK_DONE : TASK_FAILED;
    job->state = JOB_ENDED;
    queue->next_submission = 0;
    progress_report(queue->schedule->progress, PROGRESS_DONE, task->subject, "%s",
                    task_outcome(task));
    if (task->state == TASK_DONE)
        return;
    strings ids = {0};
    task_set_failure(queue->arena, task, describe_failure(queue, job, state));
    give_up_dependents(queue, task, &ids);
    slurm_cancel(ids);
}

static void update_job(struct batch_queue *queue, struct batch_job *job,
                       const struct slurm_status *status)
{
    const struct progress *progress = queue->schedule->progress;
    const char *subject = job->task->subject;
    bool pending = text_equal(status->state, "PENDING");
    if (slurm_state_is_final(status->state)) {
        finish_job(queue, job, status->state);
    } else if (job->state == JOB_QUEUED && text_equal(status->state, "RUNNING")) {
        job->state = JOB_RUNNING;
        job->task->started = clock_seconds() - queue->schedule->started;
        progress_report(progress, PROGRESS_PHASE, subject, "job %s running", job->id);
    } else if (job->state == JOB_RUNNING && (pending || text_starts(status->state, "REQUEUE"))) {
        job->state = JOB_QUEUED;
        progress_report(progress, PROGRESS_PHASE, subject, "job %s was requeued", job->id);
    } else if (pending && !text_equal(status->reason, job->shown_reason) &&
               !text_starts(status->reason, "Dependency") && !text_equal(status->reason, "None")) {
        job->shown_reason = text_copy(queue->arena, status->reason);
        progress_report(progress, PROGRESS_PHASE, subject, "job %s waits: %s", job->id,
                        status->reason);
    }
}

static bool poll_jobs(struct batch_queue *queue, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    strings ids = active_ids(arena, queue);
    struct map by_id = {0};
    if (!ids.count)
        return true;
    if (!slurm_query(arena, ids, &by_id, error))
        return false;
    queue->last_job_seen = clock_seconds();
    // Each job is looked at after its inputs. So a job that Slurm cancelled because an input failed
    // is not reported as a failure of its own.
    FOR_EACH (job, queue->jobs) {
        if (!is_active(job))
            continue;
        const struct slurm_status *status = map_get(&by_id, job->id);
        if (status)
            update_job(queue, job, status);
        else
            finish_job(queue, job, "FORGOTTEN");
    }
    return true;
}

static bool run_jobs(struct batch_queue *queue, const sigset_t *interruptions, struct error *error)
{
    double began = clock_seconds(), last_answer = began;
    while (!all_ended(queue)) {
        if (!submit_jobs(queue, error))
            return false;
        time_t pause = 1 + (time_t)(clock_seconds() - began) / SECONDS_PER_PAUSE;
        struct timespec wait = {.tv_sec = pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE};
        if (sigtimedwait(interruptions, NULL, &wait) > 0)
            return error_set(error, ERROR_FAILED,
                             "interrupted; the jobs are cancelled, and what had finished is kept");
        if (poll_jobs(queue, error))
            last_answer = clock_seconds();
        else if (clock_seconds() - last_answer > PATIENCE_SECONDS)
            return false;
        error_clear(error);
        progress_tick(queue->schedule->progress);
    }
    return true;
}

static sigset_t interrupting_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    // Under nohup SIGHUP is ignored, and a logout must cancel no job. A blocked signal is delivered
    // even if it is ignored, so SIGHUP is blocked only if it is not ignored.
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

bool batch_run(const struct task_graph *task_graph, const struct schedule *schedule,
               const struct batch *batch, struct error *error)
{
    struct batch_queue queue = {.arena = task_graph->arena,
                                .schedule = schedule,
                                .batch = batch,
                                .last_job_seen = clock_seconds()};
    FOR_EACH (task, task_graph->tasks)
        if ((*task)->command.count)
            PUSH(queue.arena, queue.jobs, {.task = *task});
    // sbatch inherits the blocked signals, so Ctrl-C cannot stop it before it has printed an id.
    sigset_t interruptions = interrupting_signals(), before;
    sigprocmask(SIG_BLOCK, &interruptions, &before);
    bool finished = folder_create(batch->logs, error) && run_jobs(&queue, &interruptions, error);
    slurm_cancel(active_ids(queue.arena, &queue));
    sigprocmask(SIG_SETMASK, &before, NULL);
    return finished;
}
