// The host itself: its distribution, its packages, its disks, and whether a sandbox starts.
#include "doctor/checks.h"
#include "fetch/source.h"
#include "plan/needs.h"
#include "sandbox/namespaces.h"
#include "util/file.h"
#include "util/path.h"

#include <sys/statvfs.h>
#include <unistd.h>

enum { LEAST_MEGABYTES = 50, AMPLE_MEGABYTES = 5000 };

static void check_packages(struct doctor *doctor, const char *subject, const struct target *target,
                           strings missing)
{
    struct arena *arena = doctor->arena;
    if (missing.count)
        doctor_add_problem(doctor,
                           (struct doctor_problem){
                               .kind = "packages",
                               .subject = subject,
                               .text = text_format(arena, "these system packages are missing: %s",
                                                   strings_join(arena, missing, " ")),
                               .fix = system_install_command(arena, target, missing),
                           });
}

// False if the host's packages cannot be listed, so that none can be called missing.
static bool check_distribution(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const struct build_host *build_host = doctor->build_host;
    const char *dist = build_host->host->dist;
    enum system_support support = system_support(build_host->host);
    if (support == SYSTEM_SUPPORTED)
        return true;
    bool listed = system_all_versions(arena, build_host->on_host).count;
    const char *consequence = !listed ? "it has no list of packages that rpm or dpkg can read"
                              : support == SYSTEM_TOO_OLD
                                  ? "its rpm is older than 4.14, which version ranges need"
                                  : "its packages may not have the names that recipes use";
    if (build_host->root->kind == ROOT_HOST)
        doctor_add_problem(
            doctor,
            (struct doctor_problem){
                .kind = "distribution",
                .subject = "host",
                .text = text_format(arena, "hpcbuild does not support %s: %s", dist, consequence),
                .fix = "build in a pinned root of your nodes' distribution, as with --sandbox el9",
                .warning = listed && (support == SYSTEM_UNKNOWN || !build_host->packaging),
            });
    return listed;
}

// Where the host's packages cannot be listed, PATH shows whether hpcbuild's own tools are there.
static strings missing_tools(struct doctor *doctor)
{
    strings missing = {0};
    if (doctor->build_host->isolated && !process_find(doctor->arena, "bwrap"))
        PUSH(doctor->arena, missing, "bubblewrap");
    if (doctor->build_host->packaging && !process_find(doctor->arena, "createrepo_c"))
        PUSH(doctor->arena, missing, "createrepo_c");
    return missing;
}

// The folder itself, or else the folder in which it would be made.
static const char *nearest_existing(struct arena *arena, const char *folder)
{
    while (!path_exists(folder) && !path_read_link(arena, folder) && !text_equal(folder, "."))
        folder = path_parent(arena, folder);
    return folder;
}

static void check_locks(struct doctor *doctor, const char *folder, const char *remedy)
{
    struct arena *arena = doctor->arena;
    folder = nearest_existing(arena, folder);
    if (folder_lacks_locks(folder))
        doctor_add_problem(
            doctor,
            (struct doctor_problem){
                .kind = "locks",
                .subject = "host",
                .text = text_format(arena,
                                    "the file system of %s has no file locks, which keep runs "
                                    "from damaging each other's work",
                                    folder),
                .fix = text_format(arena, "%s, or " FILE_LOCKS_ADVICE, remedy),
            });
}

static void check_disk(struct doctor *doctor, const char *folder, const char *remedy)
{
    struct arena *arena = doctor->arena;
    folder = nearest_existing(arena, folder);
    struct doctor_problem problem = {.kind = "disk", .subject = "host", .fix = remedy};
    struct statvfs disk = {0};
    bool writable =
        path_is_folder(folder) && access(folder, W_OK | X_OK) == 0 && statvfs(folder, &disk) == 0;
    unsigned long long megabytes = (unsigned long long)disk.f_bavail * disk.f_frsize / 1000000;
    if (!path_exists(folder)) {
        problem.text = text_format(arena, "%s is a link to %s, which is not there", folder,
                                   path_read_link(arena, folder));
    } else if (!writable) {
        problem.text = text_format(arena, "%s is not a folder that you may write to", folder);
    } else if (disk.f_flag & ST_NOEXEC) {
        problem.text =
            text_format(arena, "%s is mounted noexec, and builds run what they compile", folder);
    } else if (disk.f_blocks && megabytes < AMPLE_MEGABYTES) { // some file systems give no size
        problem.text = text_format(arena, "%s has only %llu MB free", folder, megabytes);
        problem.fix = text_format(arena, "free some space, or %s", remedy);
        problem.warning = megabytes >= LEAST_MEGABYTES;
    }
    if (problem.text)
        doctor_add_problem(doctor, problem);
}

static void check_folders(struct doctor *doctor)
{
    const struct build_host *build_host = doctor->build_host;
    const char *move_home = "set HPCBUILD_HOME to another folder";
    check_disk(doctor, build_host->home, move_home);
    check_locks(doctor, build_host->home, move_home);
    // The home's own scratch folder may be a link to another disk.
    if (!path_below(build_host->scratch, build_host->home) ||
        path_read_link(doctor->arena, build_host->scratch))
        check_disk(doctor, build_host->scratch, "give --scratch another folder");
    if (build_host->out)
        check_locks(doctor, build_host->out, "give --out another folder");
}

static bool lacks_any(struct doctor *doctor, strings names)
{
    need_list needs = {0};
    FOR_EACH (name, names)
        needs_add(doctor->arena, &needs, doctor->build_host->root, *name);
    FOR_EACH (need, needs)
        if (doctor_lacks_packages(doctor, *need))
            return true;
    return false;
}

static bool check_sandbox(struct doctor *doctor)
{
    struct arena *arena = doctor->arena;
    const struct build_host *build_host = doctor->build_host;
    strings command = {0};
    if (build_host->isolated && build_host->missing.count && !process_find(arena, "bwrap"))
        return false; // bubblewrap is reported as a missing package
    STRINGS_ADD(arena, &command, "true");
    struct sandbox sandbox = {.root = build_host->root, .isolated = build_host->isolated};
    struct process_result result;
    AUTO_ERROR struct error error = {0};
    bool started = sandbox_run(arena, &sandbox, command, &result, &error);
    if (started && result.status == 0)
        return true;
    if (started)
        error_set(&error, ERROR_FAILED, "a command in the sandbox ended with code %d: %s",
                  result.status, text_trim(arena, result.errors));
    doctor_add_error(doctor,
                     (struct doctor_problem){
                         .kind = "sandbox",
                         .subject = "host",
                         .fix = "builds need bubblewrap 0.4 or later in PATH, and user namespaces",
                     },
                     error.text);
    return false;
}

void check_host(struct doctor *doctor)
{
    const struct build_host *build_host = doctor->build_host;
    bool listed = check_distribution(doctor);
    check_packages(doctor, "host", build_host->host,
                   listed ? build_host->missing : missing_tools(doctor));
    check_packages(doctor, build_host->root->name, doctor->target, build_host->missing_in_root);
    check_folders(doctor);
    if (!build_host->root->folder)
        doctor_add_problem(
            doctor,
            (struct doctor_problem){
                .kind = "root",
                .subject = build_host->root->name,
                .text = "this build root is not on this host yet, so nothing in it was checked",
                .fix = "run `hpcbuild fetch` with the same options",
            });
    doctor->can_compile = build_host->root->folder && check_sandbox(doctor) &&
                          !lacks_any(doctor, build_host->root->base);
    doctor_add_checked(doctor, "host", "%s %s: system packages, disk space, %s",
                       doctor->target->dist, doctor->target->arch,
                       build_host->isolated ? "sandbox" : "no isolation");
}

// Names a source of the node that is a git commit, for a message. NULL if there is none.
static const char *source_from_git(struct arena *arena, const struct node *node)
{
    const struct release *release = node->external ? NULL : node->release;
    if (!release)
        return NULL;
    if (release->sources.count && release->sources.items[0].kind == SOURCE_GIT)
        return "the source";
    second_source_list seconds = second_sources_of(arena, node);
    FOR_EACH (second, seconds)
        if ((*second)->source.kind == SOURCE_GIT)
            return text_format(arena, "the source \"%s\"", (*second)->name);
    return NULL;
}

void check_git(struct doctor *doctor)
{
    const struct build_host *build_host = doctor->build_host;
    strings git = {0};
    PUSH(doctor->arena, git, "git");
    FOR_EACH (node, build_host->nodes) {
        const char *source = source_from_git(doctor->arena, *node);
        if (!source || process_find(doctor->arena, "git"))
            continue;
        doctor_add_problem(
            doctor, (struct doctor_problem){
                        .kind = "packages",
                        .subject = "host",
                        .text = text_format(doctor->arena,
                                            "git is not in PATH, and %s of %s is a git commit",
                                            source, (*node)->id),
                        .fix = system_install_command(doctor->arena, build_host->host, git),
                    });
    }
}

void check_network_guard(struct doctor *doctor)
{
    if (doctor->build_host->isolated && doctor->can_compile && sandbox_filters_sockets())
        doctor_add_problem(
            doctor,
            (struct doctor_problem){
                .kind = "sandbox",
                .subject = "host",
                .text =
                    "this host refuses network namespaces, so builds may open no socket at all; "
                    "a step or smoke test that uses the loopback interface will fail",
                .fix = "if one does, root runs: sysctl -w " NETWORK_NAMESPACES_SETTING "=15000",
                .warning = true,
            });
}

void check_compiler(struct doctor *doctor)
{
    struct library_set set = {.subject = "host"};
    STRINGS_ADD(doctor->arena, &set.headers, "stdio.h");
    doctor->can_compile = doctor->can_compile && check_trial_link(doctor, &set);
}
