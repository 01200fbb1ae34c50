// What doctor's checks share. Only core/doctor includes this.
#pragma once

#include "doctor/build_host.h"
#include "doctor/report.h"
#include "elf/loader.h"
#include "sandbox/sandbox.h"

// The state of one run of the checks.
struct doctor {
    struct arena *arena;
    const struct build_host *build_host;
    const struct target *target;
    bool can_compile; // the sandbox starts, and has a compiler
    struct doctor_report report;
};

// Adds the problem, unless the report has it already.
void doctor_add_problem(struct doctor *doctor, struct doctor_problem problem);
// Adds an error message as a problem. If the message has a second unindented line, the fix starts
// there; otherwise the fix is the one in `problem`.
void doctor_add_error(struct doctor *doctor, struct doctor_problem problem, const char *message);
// Adds a line to the report's list of what was checked.
void doctor_add_checked(struct doctor *doctor, const char *subject, const char *format, ...)
    PRINTF(3);
// Whether the build root lacks any package of the system need.
bool doctor_lacks_packages(const struct doctor *doctor, const struct system_need *need);

// The libraries and headers of one external, or of one system need.
struct library_set {
    const char *subject;
    const struct node *node; // the external; NULL for a system need
    node_list externals;     // `node`, and the externals whose libraries it may use
    mount_list mounts;
    strings headers;
    strings libraries; // as paths in the sandbox
    strings plugins;   // also as paths there; a plugin that cannot load is only a warning
    // Set by check_loading.
    struct closure closure;
    bool incomplete; // the set needs a driver, or a library that is not built yet
};

void check_host(struct doctor *doctor);
void check_git(struct doctor *doctor);
void check_network_guard(struct doctor *doctor);
void check_compiler(struct doctor *doctor);  // tries the build root's gcc
void check_compilers(struct doctor *doctor); // the probes of all, and trials of the declared ones
void check_system_libraries(struct doctor *doctor);
void check_missing_external(struct doctor *doctor, const struct node *node);
void check_external(struct doctor *doctor, const struct node *node);

// These three return true if they found no problem.
bool check_complete(struct doctor *doctor, const struct external *external,
                    const struct recipe *recipe);
bool check_loading(struct doctor *doctor, struct library_set *set);
bool check_trial_link(struct doctor *doctor, const struct library_set *set);

// Whether the soname looks like one of the node's libraries, going by its recipe.
bool node_supplies(struct arena *arena, const struct node *node, const char *soname);
// Describes a NEEDED library that the loader cannot find, with the likeliest cause and its fix.
struct doctor_problem missing_library(struct doctor *doctor, const struct library_set *set,
                                      const struct loader *loader, const struct library_link *link);
