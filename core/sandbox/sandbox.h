// Runs a command in a sandbox, where it sees only the build root and the given mounts.
#pragma once

#include "model/layout.h"
#include "model/root.h"
#include "sandbox/loopback.h"
#include "sandbox/merged_usr.h"
#include "util/process.h"

#define SANDBOX_PATH "/usr/bin:/bin:/usr/sbin:/sbin"
#define SANDBOX_PASSWD "root:x:0:0::/:/bin/sh\nbuilder:x:1000:1000::/tmp:/bin/sh\n"
#define SANDBOX_GROUP "root:x:0:\nbuilder:x:1000:\n"
#define SANDBOX_NODE_HOSTS "127.0.0.1 localhost\n" LOOPBACK_ADDRESS " hpcbuild\n"

struct sandbox {
    const struct build_root *root;
    bool isolated;       // false for --isolation none
    mount_list mounts;   // without a writable one, only /tmp can be written
    strings environment; // NAME=VALUE; these add to the fixed variables, or replace them
    const char *folder;  // where the command starts; NULL means /tmp
    const char *log;     // as in struct process
    bool output_tail;    // likewise
    // Lets several commands with the same mounts share one merged /usr. May be NULL.
    struct merged_usr *merged_usr;
    bool interactive;
    // Daemons and parallel jobs can run: the command gets /run, the processors' layout in /sys, and
    // the network of loopback.h.
    bool as_node;
};

// False only if the command never ran; the error then says how to mend the host.
bool sandbox_run(struct arena *arena, const struct sandbox *sandbox, strings command,
                 struct process_result *result, struct error *error);
// The same for shell text, which stops at its first failing command.
bool sandbox_run_script(struct arena *arena, const struct sandbox *sandbox, const char *script,
                        struct process_result *result, struct error *error);

// Whether the host refuses network namespaces, so that a seccomp filter closes the network instead.
// Commands then cannot use even the loopback interface.
bool sandbox_filters_sockets(void);

// When root starts a sandbox, its commands run as another user. sandbox_lend gives a folder to that
// user, and sandbox_reclaim gives it back to root.
bool sandbox_lend(const struct build_root *root, const char *folder, struct error *error);
bool sandbox_reclaim(const char *folder, struct error *error);
