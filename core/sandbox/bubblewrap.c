// Uses only what bubblewrap 0.4 has, which is EL8's.
#include "sandbox/backend.h"
#include "sandbox/merged_usr.h"
#include "sandbox/privilege.h"
#include "sandbox/reaper.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct launch {
    struct arena *arena;
    strings arguments;
    struct handover handover;
    pid_t parent;
    VECTOR(int) descriptors; // ours to close, and bubblewrap's to inherit
};

static int add_descriptor(struct launch *launch, const char *option, const char *text)
{
    int fd = memfd_create("sandbox", MFD_CLOEXEC);
    if (fd >= 0 && fd_write_all(fd, text, strlen(text)))
        lseek(fd, 0, SEEK_SET);
    PUSH(launch->arena, launch->descriptors, fd);
    STRINGS_ADD(launch->arena, &launch->arguments, option, text_format(launch->arena, "%d", fd));
    return fd;
}

static void add_file(struct launch *launch, const char *path, const char *text)
{
    add_descriptor(launch, "--file", text);
    PUSH(launch->arena, launch->arguments, path);
}

static void add_read_only(struct launch *launch, const char *source, const char *target)
{
    if (path_exists(source))
        STRINGS_ADD(launch->arena, &launch->arguments, "--ro-bind",
                    handover_add(launch->arena, &launch->handover, source), target);
}

static void add_root(struct launch *launch, const struct build_root *root, const char *usr)
{
    struct arena *arena = launch->arena;
    strings *arguments = &launch->arguments;
    add_read_only(launch, usr, "/usr");
    STRINGS_ADD(arena, arguments, "--tmpfs", "/usr/local", "--dev", "/dev", "--proc", "/proc",
                "--tmpfs", "/tmp", "--dir", "/var", "--symlink", "/tmp", "/var/tmp");
    static const char *const tops[] = {"/bin", "/sbin", "/lib", "/lib64"};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        char link[PATH_MAX] = "";
        const char *source = path_join(arena, root->folder, tops[i] + 1);
        if (readlink(source, link, sizeof link - 1) > 0)
            STRINGS_ADD(arena, arguments, "--symlink", text_copy(arena, link), tops[i]);
        else
            add_read_only(launch, source, tops[i]);
    }
    const char *etc = path_join(arena, root->folder, "etc");
    strings names = folder_names(arena, etc);
    FOR_EACH (name, names)
        if (path_matches_any(root->etc, *name))
            add_read_only(launch, path_join(arena, etc, *name), path_join(arena, "/etc", *name));
    add_file(launch, "/etc/passwd", "root:x:0:0::/:/bin/sh\nbuilder:x:1000:1000::/tmp:/bin/sh\n");
    add_file(launch, "/etc/group", "root:x:0:\nbuilder:x:1000:\n");
    add_file(launch, "/etc/hosts", "127.0.0.1 localhost hpcbuild\n");
}

static int outer_first(const void *left, const void *right)
{
    return strcmp(((const struct mount *)left)->target, ((const struct mount *)right)->target);
}

static void add_mounts(struct launch *launch, mount_list mounts)
{
    UNSHARE(launch->arena, mounts);
    SORT(mounts, outer_first);
    FOR_EACH (mount, mounts)
        STRINGS_ADD(launch->arena, &launch->arguments, mount->writable ? "--bind" : "--ro-bind",
                    handover_add(launch->arena, &launch->handover, mount->source), mount->target);
}

static bool prepare(void *context, struct error *error)
{
    const struct launch *launch = context;
    umask(022);
    FOR_EACH (fd, launch->descriptors)
        if (fcntl(*fd, F_SETFD, 0) != 0)
            return error_errno(error, "cannot prepare the sandbox");
    return handover_perform(&launch->handover, error) && reaper_stand_by(launch->parent, error);
}

static bool refuse(struct arena *arena, const struct process *process,
                   const struct process_result *result, struct error *error)
{
    const char *output =
        process->log ? file_read(arena, process->log, NULL, error) : result->errors;
    strings lines = text_split(arena, output ? output : "", "\n");
    const char *said = lines.count ? lines.items[lines.count - 1] : "bwrap failed";
    if (!strstr(said, "namespace") && !strstr(said, "uid map") && !strstr(said, "not permitted"))
        return error_set(error, ERROR_FAILED, "the sandbox did not start: %s", said);
    return error_set(
        error, ERROR_FAILED,
        "the sandbox did not start, since this host refuses user namespaces\n  %s\n"
        "To allow them, root runs: sysctl -w user.max_user_namespaces=15000\n"
        "  (on Ubuntu: sysctl -w kernel.apparmor_restrict_unprivileged_userns=0)\n"
        "A container needs --privileged. In a throwaway one, you can pass --isolation none",
        said);
}

bool bubblewrap_run(struct arena *arena, const struct sandbox *sandbox, struct process process,
                    struct process_result *result, struct error *error)
{
    struct launch launch = {
        .arena = arena, .parent = getpid(), .handover.user = sandbox->root->user};
    mount_list mounts = sandbox->mounts;
    const char *links;
    if (!merged_usr_make(arena, sandbox->root->folder, &mounts, &links, error))
        return false;
    STRINGS_ADD(arena, &launch.arguments, "bwrap", "--unshare-all", "--unshare-user",
                "--die-with-parent", "--uid", "1000", "--gid", "1000", "--hostname", "hpcbuild");
    // A shell needs its terminal for job control.
    if (!sandbox->interactive)
        STRINGS_ADD(arena, &launch.arguments, "--new-session");
    int status = add_descriptor(&launch, "--json-status-fd", "");
    add_root(&launch, sandbox->root,
             links ? links : path_join(arena, sandbox->root->folder, "usr"));
    add_mounts(&launch, mounts);
    STRINGS_ADD(arena, &launch.arguments, "--remount-ro", "/usr/local", "--remount-ro", "/",
                "--chdir", process.folder, "--");
    strings_add_all(arena, &launch.arguments, process.arguments);
    process.arguments = launch.arguments;
    process.folder = "/";
    process.prepare = prepare;
    process.context = &launch;
    bool started = process_run(arena, &process, result, error);
    struct buffer report = {.arena = arena};
    if (lseek(status, 0, SEEK_SET) == 0)
        fd_read_all(status, &report);
    FOR_EACH (fd, launch.descriptors)
        fd_cleanup(fd);
    if (links)
        tree_discard(links);
    // Its own failure and the command's both exit with 1, but only the second is reported.
    return started && (result->status != 1 || strstr(buffer_text(&report), "exit-code") ||
                       refuse(arena, &process, result, error));
}
