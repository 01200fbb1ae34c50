#include "util/process.h"

#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void process_reset_inherited(void)
{
    // Other ignored signals stay ignored, since nohup relies on that.
    signal(SIGCHLD, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    umask(umask(0) & 077);
    // Opens /dev/null on each standard stream that is closed, so that no later file gets that
    // descriptor. It is opened read-only, so that writing to the stream still fails.
    int spare;
    do
        spare = open("/dev/null", O_RDONLY);
    while (spare >= 0 && spare <= STDERR_FILENO);
    fd_cleanup(&spare);
    AUTO_ARENA struct arena *arena = arena_new();
    strings descriptors = folder_names(arena, "/proc/self/fd");
    FOR_EACH (number, descriptors) {
        int fd = (int)strtol(*number, NULL, 10);
        if (fd > STDERR_FILENO)
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
}

const char *process_find(struct arena *arena, const char *program)
{
    if (strchr(program, '/'))
        return program;
    const char *search = getenv("PATH");
    strings folders = text_split(arena, search ? search : "/usr/bin:/bin", ":");
    FOR_EACH (folder, folders) {
        const char *path = path_join(arena, *folder, program);
        if (access(path, X_OK) == 0 && !path_is_folder(path))
            return path;
    }
    return NULL;
}

static char **null_terminated(struct arena *arena, strings list)
{
    char **array = NEW_ARRAY(arena, char *, list.count + 1);
    for (size_t i = 0; i < list.count; i++)
        array[i] = (char *)list.items[i];
    return array;
}

// Turns the child into the program. Returns only on failure.
static bool exec_program(struct arena *arena, const struct process *process, const char *program,
                         int out, int err, struct error *error)
{
    if (!process->interactive) {
        int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (nothing < 0 || dup2(nothing, 0) < 0 || dup2(out, 1) < 0 || dup2(err, 2) < 0)
            return error_errno(error, "cannot redirect %s", program);
    }
    if (process->folder && chdir(process->folder) != 0)
        return error_errno(error, "cannot enter %s", process->folder);
    if (process->prepare && !process->prepare(process->context, error))
        return false;
    // This comes after `prepare`, since a change of user clears the setting.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    execve(program, null_terminated(arena, process->arguments),
           process->environment.count ? null_terminated(arena, process->environment) : environ);
    return error_errno(error, "cannot run %s", program);
}

static const char *read_back(struct arena *arena, int fd)
{
    struct buffer text = {.arena = arena};
    if (lseek(fd, 0, SEEK_SET) == 0)
        fd_read_all(fd, &text);
    return buffer_text(&text);
}

// Opens what becomes the program's stdout. With `output_tail` that is a pipe, and `*reader`
// receives its other end.
static int open_output(const struct process *process, int *reader)
{
    if (process->log)
        return open(process->log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (!process->output_tail)
        return memfd_create("stdout", MFD_CLOEXEC);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fchmod(ends[1], 0666); // so that a program which runs as another user can open /dev/stdout
    *reader = ends[0];
    return ends[1];
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

// Reads the pipe until the child has ended. Waiting for the pipe to close would not do, since the
// child may leave a daemon that holds the pipe.
static const char *read_tail(struct arena *arena, int reader, pid_t child)
{
    enum { KEPT = 64 * 1024, CHUNK = 1024 * 1024 /* the most that a pipe holds */, PAUSE_MS = 20 };
    AUTO_ARENA struct arena *scratch = arena_new();
    char *text = arena_alloc(scratch, KEPT + CHUNK);
    size_t length = 0;
    for (bool last = false; !last;) {
        last = has_ended(child);
        if (poll(&(struct pollfd){.fd = reader, .events = POLLIN}, 1, last ? 0 : PAUSE_MS) <= 0)
            continue;
        ssize_t got = read(reader, text + length, CHUNK);
        last |= got == 0;
        length += got > 0 ? (size_t)got : 0;
        if (length > KEPT) {
            memmove(text, text + length - KEPT, KEPT);
            length = KEPT;
        }
    }
    for (size_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
    return text_slice(arena, text, length);
}

bool process_run(struct arena *arena, const struct process *process, struct process_result *result,
                 struct error *error)
{
    const char *name = process->arguments.items[0], *program = process_find(arena, name);
    if (!program)
        return error_set(error, ERROR_FAILED, "cannot run %s: it is not in PATH; install it", name);
    AUTO_FD int reader = -1;
    AUTO_FD int out = open_output(process, &reader);
    if (out < 0)
        return error_errno(error, "cannot keep the output of %s", name);
    AUTO_FD int err = memfd_create("stderr", MFD_CLOEXEC);
    AUTO_FD int start_error = memfd_create("start_error", MFD_CLOEXEC);
    pid_t child = err < 0 || start_error < 0 ? -1 : fork();
    if (child < 0)
        return error_errno(error, "cannot start %s", name);
    if (child == 0) {
        exec_program(arena, process, program, out, process->log ? out : err, error);
        fd_write_all(start_error, error->text, strlen(error->text));
        _exit(127);
    }
    const char *tail = NULL;
    if (reader >= 0) {
        close(out);
        out = -1;
        tail = read_tail(arena, reader, child);
    }
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return error_errno(error, "cannot wait for %s", name);
    const char *why_not = read_back(arena, start_error);
    if (*why_not)
        return error_set(error, ERROR_FAILED, "%s", why_not);
    *result = (struct process_result){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .output = tail ? tail : (process->log ? "" : read_back(arena, out)),
        .errors = read_back(arena, err),
    };
    return true;
}

const char *process_output(struct arena *arena, const struct process *process, struct error *error)
{
    struct process_result result = {0};
    if (!process_run(arena, process, &result, error))
        return NULL;
    if (result.status == 0)
        return result.output;
    error_set(error, ERROR_FAILED, "%s failed with exit code %d: %s", process->arguments.items[0],
              result.status, text_trim(arena, *result.errors ? result.errors : result.output));
    return NULL;
}
