// Runs a command under bwrap. Only options of bubblewrap 0.4 are used, since EL8 has that version.
#include "sandbox/backend.h"
#include "sandbox/loopback.h"
#include "sandbox/merged_usr.h"
#include "sandbox/namespaces.h"
#include "sandbox/privilege.h"
#include "sandbox/reaper.h"
#include "sandbox/sandbox.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define USR_LOCAL "/usr/local"

// One start of bwrap.
struct launch {
    struct arena *arena;
    const struct sandbox *sandbox;
    const char *usr; // the host's folder that the sandbox sees as /usr
    strings arguments;
    struct user_switch user_switch;
    pid_t parent;
    VECTOR(int) descriptors; // bwrap inherits these, and we close them afterwards
};

// Adds an option that takes a descriptor, from which bwrap can read `bytes`.
static int add_descriptor(struct launch *launch, const char *option, const void *bytes, size_t size)
{
    int fd = memfd_create("sandbox", MFD_CLOEXEC);
    if (fd >= 0 && fd_write_all(fd, bytes, size))
        lseek(fd, 0, SEEK_SET);
    PUSH(launch->arena, launch->descriptors, fd);
    STRINGS_ADD(launch->arena, &launch->arguments, option, text_format(launch->arena, "%d", fd));
    return fd;
}

static void add_file(struct launch *launch, const char *path, const char *text)
{
    add_descriptor(launch, "--file", text, strlen(text));
    PUSH(launch->arena, launch->arguments, path);
}

static void add_bind(struct launch *launch, struct mount mount)
{
    const char *source = user_switch_expose(launch->arena, &launch->user_switch, mount.source);
    STRINGS_ADD(launch->arena, &launch->arguments, mount.writable ? "--bind" : "--ro-bind", source,
                mount.target);
}

static void add_read_only(struct launch *launch, const char *source, const char *target)
{
    if (path_exists(source))
        add_bind(launch, (struct mount){source, target, false});
}

// Where a path in the sandbox leads once the links in /usr are followed. bwrap cannot mount through
// a link that leaves /usr, as /usr/local -> /apps/local does.
static const char *follow_usr_links(const struct launch *launch, const char *path)
{
    enum { MOST_LINKS = 40 };
    struct arena *arena = launch->arena;
    strings names = text_split(arena, path, "/");
    const char *reached = "/";
    bool hidden = false; // the host's links in /usr/local are not in the sandbox
    FOR_EACH (name, names) {
        reached = path_join(arena, reached, *name);
        bool is_local = text_equal(reached, USR_LOCAL);
        for (int i = 0; i < MOST_LINKS && !hidden && path_below(reached, "/usr"); i++) {
            const char *below = path_below(reached, "/usr");
            const char *link = path_read_link(arena, path_join(arena, launch->usr, below));
            if (!link || !*below)
                break;
            reached = path_absolute(arena, path_join(arena, path_parent(arena, reached), link));
        }
        hidden = hidden || is_local;
    }
    return reached;
}

static void add_root(struct launch *launch)
{
    struct arena *arena = launch->arena;
    const struct build_root *root = launch->sandbox->root;
    strings *arguments = &launch->arguments;
    add_read_only(launch, launch->usr, "/usr");
    STRINGS_ADD(arena, arguments, "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--dir",
                "/var", "--symlink", "/tmp", "/var/tmp");
    // These are links into /usr, or folders of their own on a host with a split /usr.
    static const char *const tops[] = {"/bin", "/sbin", "/lib", "/lib64"};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        const char *source = path_join(arena, root->folder, tops[i] + 1);
        const char *link = path_read_link(arena, source);
        if (link)
            STRINGS_ADD(arena, arguments, "--symlink", link, tops[i]);
        else
            add_read_only(launch, source, tops[i]);
    }
    const char *etc = path_join(arena, root->folder, "etc");
    strings names = folder_names(arena, etc);
    FOR_EACH (name, names)
        if (path_matches_any(root->etc, *name))
            add_read_only(launch, path_join(arena, etc, *name), path_join(arena, "/etc", *name));
    add_file(launch, "/etc/passwd", SANDBOX_PASSWD);
    add_file(launch, "/etc/group", SANDBOX_GROUP);
    add_file(launch, "/etc/hosts", "127.0.0.1 localhost hpcbuild\n");
}

// Daemons need /run, and launchers read the processors' layout and the list of interfaces. The rest
// of /sys would name devices that the sandbox cannot open.
static void add_node_folders(struct launch *launch)
{
    STRINGS_ADD(launch->arena, &launch->arguments, "--tmpfs", "/run", "--symlink", "/run",
                "/var/run");
    add_read_only(launch, "/sys/devices/system", "/sys/devices/system");
    add_read_only(launch, "/sys/class/net/lo", "/sys/class/net/lo");
}

static int outer_first(const void *left, const void *right)
{
    return strcmp(((const struct mount *)left)->target, ((const struct mount *)right)->target);
}

// Hides /usr/local, adds the mounts, and then makes all else read-only.
static void add_mounts(struct launch *launch, mount_list mounts)
{
    struct arena *arena = launch->arena;
    const char *local = follow_usr_links(launch, USR_LOCAL);
    const char *below_usr = path_below(local, "/usr");
    bool has_local = !below_usr || path_is_folder(path_join(arena, launch->usr, below_usr));
    if (has_local)
        STRINGS_ADD(arena, &launch->arguments, "--tmpfs", local);
    UNSHARE(arena, mounts);
    FOR_EACH (mount, mounts)
        mount->target = follow_usr_links(launch, mount->target);
    SORT(mounts, outer_first);
    FOR_EACH (mount, mounts)
        add_bind(launch, *mount);
    if (has_local)
        STRINGS_ADD(arena, &launch->arguments, "--remount-ro", local);
    STRINGS_ADD(arena, &launch->arguments, "--remount-ro", "/");
}

// The variables go to the command alone. In bwrap's own environment, one such as LD_PRELOAD would
// act on the host, outside the sandbox.
static void move_environment(struct launch *launch, strings *environment)
{
    FOR_EACH (assignment, *environment) {
        size_t length = strcspn(*assignment, "=");
        const char *name = text_slice(launch->arena, *assignment, length);
        STRINGS_ADD(launch->arena, &launch->arguments, "--setenv", name, *assignment + length + 1);
    }
    *environment = (strings){0};
    PUSH(launch->arena, *environment, "LC_ALL=C"); // an empty list would pass on our own variables
}

// A step must be able to trap any signal, however hpcbuild was started.
static void stop_ignoring_signals(const struct sandbox *sandbox)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_IGN)
            continue;
        // Under nohup, the terminal's SIGHUP must not reach bwrap either.
        if (!sandbox->interactive)
            setsid();
        signal(number, SIG_DFL);
    }
}

static bool prepare_child(void *context, struct error *error)
{
    const struct launch *launch = context;
    umask(022);
    FOR_EACH (fd, launch->descriptors)
        if (fcntl(*fd, F_SETFD, 0) != 0)
            return error_errno(error, "cannot prepare the sandbox");
    if (!user_switch_perform(&launch->user_switch, error) ||
        (launch->sandbox->as_node && !loopback_enter(error)) ||
        !reaper_start(launch->parent, error))
        return false;
    stop_ignoring_signals(launch->sandbox);
    return true;
}

enum network_guard { BY_NAMESPACE, BY_SOCKET_FILTER };
enum launch_outcome { COMMAND_RAN, BWRAP_FAILED, NOT_LAUNCHED /* the error says why */ };

static enum launch_outcome launch_once(struct arena *arena, const struct sandbox *sandbox,
                                       enum network_guard guard, struct process process,
                                       struct process_result *result, struct error *error)
{
    mount_list mounts = sandbox->mounts;
    AUTO_MERGED_USR struct merged_usr for_this_command = {0};
    struct merged_usr *merged = sandbox->merged_usr ? sandbox->merged_usr : &for_this_command;
    if (!merged_usr_make(arena, sandbox->root->folder, &mounts, merged, error))
        return NOT_LAUNCHED;
    struct launch launch = {
        .arena = arena,
        .sandbox = sandbox,
        .usr = merged->links ? merged->links : path_join(arena, sandbox->root->folder, "usr"),
        .user_switch.user = sandbox->root->user,
        .parent = getpid(),
    };
    STRINGS_ADD(arena, &launch.arguments, "bwrap", "--unshare-all", "--unshare-user",
                "--die-with-parent", "--uid", "1000", "--gid", "1000", "--hostname", "hpcbuild");
    if (sandbox->as_node) {
        // prepare_child has made the network namespace by the time that bwrap starts.
        STRINGS_ADD(arena, &launch.arguments, "--share-net");
    } else if (guard == BY_SOCKET_FILTER) {
        size_t size;
        const void *filter = namespaces_socket_filter(&size);
        add_descriptor(&launch, "--seccomp", filter, size);
        STRINGS_ADD(arena, &launch.arguments, "--share-net");
    }
    // An interactive shell needs its terminal for job control.
    if (!sandbox->interactive)
        STRINGS_ADD(arena, &launch.arguments, "--new-session");
    int status_fd = add_descriptor(&launch, "--json-status-fd", "", 0);
    add_root(&launch);
    if (sandbox->as_node)
        add_node_folders(&launch);
    add_mounts(&launch, mounts);
    move_environment(&launch, &process.environment);
    STRINGS_ADD(arena, &launch.arguments, "--chdir", process.folder, "--");
    strings_add_all(arena, &launch.arguments, process.arguments);
    process.arguments = launch.arguments;
    process.folder = "/";
    process.prepare = prepare_child;
    process.context = &launch;
    bool launched = process_run(arena, &process, result, error);
    struct buffer status = {.arena = arena};
    if (lseek(status_fd, 0, SEEK_SET) == 0)
        fd_read_all(status_fd, &status);
    FOR_EACH (fd, launch.descriptors)
        fd_cleanup(fd);
    if (!launched)
        return NOT_LAUNCHED;
    // bwrap exits with 1 if it fails itself. It reports an exit code only if the command ran.
    bool ran = result->status != 1 || strstr(buffer_text(&status), "exit-code");
    return ran ? COMMAND_RAN : BWRAP_FAILED;
}

static bool explain_failure(struct arena *arena, const struct sandbox *sandbox,
                            const struct process_result *result, struct error *error)
{
    enum { LAST_BYTES = 8192 };
    const char *output =
        sandbox->log ? file_read_tail(arena, sandbox->log, 0, LAST_BYTES) : result->errors;
    strings lines = text_split(arena, output ? output : "", "\n");
    const char *message = lines.count ? lines.items[lines.count - 1] : "bwrap failed";
    if (strstr(message, "mount proc"))
        return error_set(
            error, ERROR_FAILED,
            "the sandbox did not start, since parts of /proc are masked, as in a container\n  %s\n"
            "Start the container with --privileged. In a throwaway one, you can pass --isolation "
            "none",
            message);
    if (!strstr(message, "namespace") && !strstr(message, "uid map") &&
        !strstr(message, "not permitted"))
        return error_set(error, ERROR_FAILED, "the sandbox did not start: %s", message);
    const struct namespace_kind *refused = namespaces_find_refused();
    if (refused && refused->flag != CLONE_NEWUSER)
        return error_set(error, ERROR_FAILED,
                         "the sandbox did not start, since this host refuses %s namespaces\n  %s\n"
                         "To allow them, root runs: sysctl -w %s=15000",
                         refused->name, message, refused->setting);
    return error_set(
        error, ERROR_FAILED,
        "the sandbox did not start, since this host refuses user namespaces\n  %s\n"
        "To allow them, root runs: sysctl -w user.max_user_namespaces=15000\n"
        "  (on Ubuntu: sysctl -w kernel.apparmor_restrict_unprivileged_userns=0)\n"
        "A container needs --privileged. In a throwaway one, you can pass --isolation none",
        message);
}

bool sandbox_filters_sockets(void)
{
    size_t size;
    const struct namespace_kind *refused = namespaces_find_refused();
    return refused && refused->flag == CLONE_NEWNET && namespaces_socket_filter(&size);
}

bool bubblewrap_run(struct arena *arena, const struct sandbox *sandbox, struct process process,
                    struct process_result *result, struct error *error)
{
    struct stat log_before = {0};
    if (sandbox->log)
        stat(sandbox->log, &log_before);
    enum launch_outcome outcome = launch_once(arena, sandbox, BY_NAMESPACE, process, result, error);
    if (outcome == BWRAP_FAILED && sandbox_filters_sockets()) {
        // Left in the log, bwrap's complaint would be taken for the cause of a failed step.
        if (sandbox->log && truncate(sandbox->log, log_before.st_size) != 0)
            return error_errno(error, "cannot write %s", sandbox->log);
        outcome = launch_once(arena, sandbox, BY_SOCKET_FILTER, process, result, error);
    }
    return outcome == BWRAP_FAILED ? explain_failure(arena, sandbox, result, error)
                                   : outcome == COMMAND_RAN;
}
