#include "fetch/git.h"

#include "util/file.h"
#include "util/path.h"
#include "util/process.h"
#include "util/tree.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool git_is_installed(struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    return process_find(arena, "git") ||
           error_set(error, ERROR_FAILED,
                     "this needs git, which is not in PATH; install git-core (git on Debian)");
}

void git_reset_environment(void)
{
    static const char *const names[] = {
        "GIT_DIR",        "GIT_WORK_TREE",    "GIT_INDEX_FILE",
        "GIT_COMMON_DIR", "GIT_NAMESPACE",    "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",     "GIT_DEFAULT_HASH", "GIT_QUARANTINE_PATH"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
    setenv("LC_ALL", "C", true);
    setenv("GIT_TERMINAL_PROMPT", "0", true);
}

const char *git_complaint(struct arena *arena, const char *errors)
{
    strings lines = text_split(arena, errors, "\r\n"), kept = {0};
    FOR_EACH (line, lines) {
        bool is_fatal = text_starts(*line, "fatal: ");
        if (!strstr(*line, "% (") && !text_starts(*line, "hint:")) // "% (" is progress
            PUSH(arena, kept, text_trim(arena, *line + (is_fatal ? strlen("fatal: ") : 0)));
    }
    return strings_join(arena, kept, " ");
}

struct child {
    const struct git *git;
    int output;
};

static bool prepare_child(void *context, struct error *error)
{
    const struct child *child = context;
    const struct git *git = child->git;
    git_reset_environment();
    setenv("GIT_ALLOW_PROTOCOL", "none", true); // else a partial clone goes to the network
    setenv("GIT_OPTIONAL_LOCKS", "0", true);    // else `status` rewrites the user's index
    if (git->index)
        setenv("GIT_INDEX_FILE", git->index, true);
    if (git->isolated) {
        setenv("GIT_CONFIG_NOSYSTEM", "1", true);
        unsetenv("GIT_CONFIG_GLOBAL");
        unsetenv("XDG_CONFIG_HOME");
        unsetenv("HOME");
    }
    AUTO_FD int input = open(git->input ? git->input : "/dev/null", O_RDONLY | O_CLOEXEC);
    return (dup2(input, STDIN_FILENO) >= 0 && dup2(child->output, STDOUT_FILENO) >= 0) ||
           error_errno(error, "cannot redirect git");
}

const char *git_run(const struct git *git, struct error *error, ...)
{
    struct arena *arena = git->arena;
    // Stdout goes to a file of our own, since process_run's result would end at the first NUL.
    AUTO_FD int output = memfd_create("git", MFD_CLOEXEC);
    struct child child = {git, output};
    struct process process = {.folder = git->folder, .prepare = prepare_child, .context = &child};
    // core.fsmonitor would run a program that the repository's owner chose.
    STRINGS_ADD(arena, &process.arguments, "git", "-c", "core.fsmonitor=", GIT_IN_LITTLE_MEMORY);
    if (git->repository)
        STRINGS_ADD(arena, &process.arguments, "--git-dir", git->repository);
    va_list arguments;
    va_start(arguments, error);
    for (const char *argument; (argument = va_arg(arguments, const char *));)
        PUSH(arena, process.arguments, argument);
    va_end(arguments);

    struct process_result result = {0};
    if (!git_is_installed(error) || !process_run(arena, &process, &result, error))
        return NULL;
    struct buffer text = {.arena = arena};
    if (result.status != 0)
        error_set(error, ERROR_FAILED, "git: %s", git_complaint(arena, result.errors));
    else if (lseek(output, 0, SEEK_SET) != 0 || !fd_read_all(output, &text))
        error_errno(error, "cannot read git's output");
    else
        return buffer_text(&text);
    return NULL;
}

strings git_records(struct arena *arena, const char *output)
{
    strings records = {0};
    for (const char *record = output; *record; record += strlen(record) + 1)
        PUSH(arena, records, record);
    return records;
}

const char *checkout_state(struct arena *arena, const char *folder)
{
    AUTO_ERROR struct error no_checkout = {0};
    struct git git = {arena, .folder = folder};
    const char *commit = GIT(&git, &no_checkout, "rev-parse", "--verify", "HEAD");
    if (!commit)
        return NULL;
    const char *changes =
        GIT(&git, &no_checkout, "status", "--porcelain", "--untracked-files=normal", ".");
    return text_format(arena, "%s%s", text_trim(arena, commit),
                       text_equal(changes, "") ? "" : "+changes");
}

const char *checkout_revision(struct arena *arena, const char *revision, const char *folder,
                              struct error *error)
{
    struct git git = {.arena = arena};
    const char *top = GIT(&git, error, "rev-parse", "--show-toplevel");
    if (!top || !folder_create(folder, error))
        return NULL;
    folder = path_absolute(arena, folder);
    git.folder = text_trim(arena, top);
    git.index = path_join(arena, folder, ".git-index");
    bool good =
        GIT(&git, error, "read-tree", "--", revision) &&
        GIT(&git, error, "checkout-index", "--all", "--prefix", text_format(arena, "%s/", folder));
    unlink(git.index);
    return good ? git.folder : NULL;
}
