#include "sandbox/sandbox.h"

#include "sandbox/backend.h"

#include <string.h>

static void set_variable(struct arena *arena, strings *environment, const char *assignment)
{
    size_t length = strcspn(assignment, "=") + 1;
    FOR_EACH (earlier, *environment) {
        if (strncmp(*earlier, assignment, length) == 0) {
            *earlier = assignment;
            return;
        }
    }
    PUSH(arena, *environment, assignment);
}

bool sandbox_run(struct arena *arena, const struct sandbox *sandbox, strings command,
                 struct process_result *result, struct error *error)
{
    struct process process = {
        .arguments = command,
        .folder = sandbox->folder ? sandbox->folder : "/tmp",
        .log = sandbox->log,
        .output_tail = sandbox->output_tail,
        .interactive = sandbox->interactive,
    };
    STRINGS_ADD(arena, &process.environment, "PATH=" SANDBOX_PATH, "HOME=/tmp", "USER=builder",
                "LOGNAME=builder", "LC_ALL=C", "TZ=UTC",
                text_format(arena, "PWD=%s", process.folder));
    FOR_EACH (assignment, sandbox->environment)
        set_variable(arena, &process.environment, *assignment);
    return (sandbox->isolated ? bubblewrap_run : unisolated_run)(arena, sandbox, process, result,
                                                                 error);
}

bool sandbox_run_script(struct arena *arena, const struct sandbox *sandbox, const char *script,
                        struct process_result *result, struct error *error)
{
    strings command = {0};
    STRINGS_ADD(arena, &command, "/bin/sh", "-e", "-c", "--", script);
    return sandbox_run(arena, sandbox, command, result, error);
}
