#include "schedule/worker.h"

#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// A message in the pipe is a tag byte, a text and a NUL. The tag is one of these values plus the
// progress_kind or error_kind.
enum { PROGRESS_MESSAGE = 'a', ERROR_MESSAGE = '0' };
// This tag stands alone. Its text is "WALL CPU NAME", for a phase that has ended.
enum { COST_MESSAGE = '$' };

// The task's end of the pipe.
struct sender {
    struct arena *arena;
    int pipe;
    const char *phase; // NULL before the first
    double wall_at_start, cpu_at_start;
};

static void send_message(int pipe, int tag, const char *text)
{
    char byte = (char)tag;
    if (fd_write_all(pipe, &byte, 1))
        fd_write_all(pipe, text, strlen(text) + 1);
}

static double cpu_seconds(int who)
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void end_phase(struct sender *sender)
{
    double wall = clock_seconds(), cpu = cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN);
    if (sender->phase)
        send_message(sender->pipe, COST_MESSAGE,
                     text_format(sender->arena, "%f %f %s", wall - sender->wall_at_start,
                                 cpu - sender->cpu_at_start, sender->phase));
    sender->wall_at_start = wall;
    sender->cpu_at_start = cpu;
}

static void send_progress(void *context, enum progress_kind kind, const char *subject,
                          const char *text)
{
    (void)subject;
    struct sender *sender = context;
    if (kind == PROGRESS_PHASE) {
        end_phase(sender);
        sender->phase = text_copy(sender->arena, text);
    }
    send_message(sender->pipe, PROGRESS_MESSAGE + (int)kind, text);
}

static _Noreturn void run_task(const struct task *task, const char *make_flags, int pipe,
                               pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    struct sender sender = {.arena = arena_new(), .pipe = pipe};
    struct progress progress = {.report = send_progress, .context = &sender};
    struct task_context context = {arena_new(), task->subject, &progress, make_flags,
                                   task->keep_tree};
    struct error error = {0};
    if (!task->run(&context, task->context, &error))
        send_message(pipe, ERROR_MESSAGE + (int)error.kind, error.text);
    end_phase(&sender);
    _exit(0);
}

bool worker_start(struct arena *arena, struct task *task, const char *make_flags,
                  struct worker *worker, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(error, "cannot start the work on %s", task->subject);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        run_task(task, make_flags, ends[1], parent);
    if (pid < 0) {
        error_errno(error, "cannot start the work on %s", task->subject);
        close(ends[0]);
    }
    close(ends[1]);
    *worker = (struct worker){.task = task, .pid = pid, .pipe = ends[0], .received.arena = arena};
    return pid > 0;
}

static void add_phase_cost(struct arena *arena, struct task *task, const char *text)
{
    char *rest;
    double wall = strtod(text, &rest);
    double cpu = strtod(rest, &rest);
    PUSH(arena, task->phases, {text_trim(arena, rest), wall, cpu});
}

static void handle_messages(struct worker *worker, const struct progress *progress)
{
    const struct buffer *received = &worker->received;
    while (memchr(received->data + worker->handled, 0, received->length - worker->handled)) {
        const char *message = received->data + worker->handled;
        worker->handled += strlen(message) + 1;
        if (*message == COST_MESSAGE)
            add_phase_cost(received->arena, worker->task, message + 1);
        else if (*message == PROGRESS_MESSAGE + PROGRESS_DONE)
            worker->task->outcome = text_copy(received->arena, message + 1);
        else if (*message >= PROGRESS_MESSAGE)
            progress_report(progress, (enum progress_kind)(*message - PROGRESS_MESSAGE),
                            worker->task->subject, "%s", message + 1);
        else
            error_set(&worker->failure, (enum error_kind)(*message - ERROR_MESSAGE), "%s",
                      message + 1);
    }
}

bool worker_listen(struct worker *worker, const struct progress *progress)
{
    char bytes[4096];
    ssize_t count = read(worker->pipe, bytes, sizeof bytes);
    if (count > 0) {
        buffer_add_bytes(&worker->received, bytes, (size_t)count);
        handle_messages(worker, progress);
    }
    if (count > 0 || (count < 0 && errno == EINTR))
        return true;
    close(worker->pipe);
    int status = 0;
    waitpid(worker->pid, &status, 0);
    if (status != 0)
        error_set(&worker->failure, ERROR_FAILED,
                  "the work on %s was cut short (%s); run the command again to go on",
                  worker->task->subject,
                  WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it crashed");
    return false;
}
