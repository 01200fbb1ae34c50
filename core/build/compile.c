#include "build/compile.h"

#include "build/build_tree.h"
#include "build/ccache.h"
#include "build/destdir.h"
#include "diagnose/diagnose.h"
#include "fetch/lfs.h"
#include "fetch/source.h"
#include "store/store.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// The cause of a failed step is looked for in this many bytes at the end of its output.
enum { DIAGNOSED_BYTES = 16 << 20 };

struct compilation {
    const struct task_context *context;
    const struct build *build;
    const char *build_tree;
    struct sandbox sandbox;
    int log;
    struct sandbox compiling; // for the steps of the phase "build"
};

static bool log_text(const struct compilation *compilation, const char *text, struct error *error)
{
    return fd_write_all(compilation->log, text, strlen(text)) ||
           error_errno(error, "cannot write %s", compilation->build->log);
}

static bool fail(const struct compilation *compilation, const char *phase, const char *cause,
                 struct error *error)
{
    const struct node *node = compilation->build->node;
    const char *left_out =
        source_left_out_text(compilation->context->arena, &compilation->build->source);
    return error_set(error, ERROR_FAILED,
                     "%s %s failed in %s\n    %s\n  log:  %s\n  tree: %s\n"
                     "  To look around, run `hpcbuild shell %s` with this stack's options.%s",
                     node->id, node->version, phase, cause, compilation->build->log,
                     compilation->build_tree, node->id, left_out);
}

static bool run_step(const struct compilation *compilation, const struct step *step,
                     const char *phase, struct error *error)
{
    struct arena *arena = compilation->context->arena;
    if (!log_text(compilation, text_format(arena, "\n==> %s\n%s\n\n", phase, step->script), error))
        return false;
    off_t start = lseek(compilation->log, 0, SEEK_END);
    struct process_result result;
    const struct sandbox *sandbox =
        text_equal(step->phase, "build") ? &compilation->compiling : &compilation->sandbox;
    if (!sandbox_run_script(arena, sandbox, step->script, &result, error))
        return false;
    if (result.status == 0)
        return true;
    const char *output = file_read_tail(arena, compilation->build->log, start, DIAGNOSED_BYTES);
    strings lines = diagnose_step(arena, output ? output : "", compilation->build_tree);
    if (!lines.count)
        PUSH(arena, lines, "the step printed nothing");
    return fail(compilation, text_format(arena, "%s (exit code %d)", phase, result.status),
                strings_join(arena, lines, "\n    "), error);
}

static bool run_steps(const struct compilation *compilation, struct error *error)
{
    struct arena *arena = compilation->context->arena;
    const struct build *build = compilation->build;
    if (!log_text(compilation,
                  text_format(arena, "==> %s %s, key %s\n%s\n", build->node->id,
                              build->node->version, build->key,
                              strings_join(arena, build->environment, "\n")),
                  error))
        return false;
    const char *shown = NULL;
    size_t patches = 0;
    FOR_EACH (step, build->steps) {
        const char *phase = step->phase;
        if (text_equal(phase, "patch") && patches < build->patches.count)
            phase =
                text_format(arena, "patch %s", path_name(build->patches.items[patches++]->path));
        if (!text_equal(phase, shown))
            progress_report(compilation->context->progress, PROGRESS_PHASE, build->node->id, "%s",
                            phase);
        shown = phase;
        if (!run_step(compilation, step, phase, error))
            return false;
    }
    const char *destdir = path_join(arena, compilation->build_tree, "stage");
    return destdir_commit(arena, build, destdir, compilation->context->progress, error) ||
           fail(compilation, "install", error->text, error);
}

// Most Git LFS pointers stand for test data that no build reads, so a pointer does not stop the
// build. But a build may embed or compress a pointer, and the check of the installed files cannot
// see that.
static bool warn_of_lfs_pointer(const struct task_context *context, const struct plan *plan,
                                const struct build *build, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *source = path_join(arena, build_tree_path(arena, plan, build), "source");
    const char *pointer = NULL;
    tree_entries entries = {0};
    if (!tree_list(arena, source, &entries, error) ||
        !lfs_find_pointer(arena, source, entries, &pointer, error))
        return false;
    if (pointer)
        progress_report(context->progress, PROGRESS_NOTE, "warning",
                        "the source of %s has Git LFS pointers in place of files, such as '%s'; "
                        "if the build reads them, " LFS_ADVICE,
                        build->node->id, pointer);
    return true;
}

bool compile_build(const struct task_context *context, const struct plan *plan,
                   const struct build *build, struct error *error)
{
    struct arena *arena = context->arena;
    progress_report(context->progress, PROGRESS_PHASE, context->subject, "unpack");
    node_list closure = node_closure(arena, build->node);
    FOR_EACH (input, closure)
        if (!(*input)->external &&
            !store_require_whole(plan->builds[node_as_compiled(*input)->index]->entry, error))
            return false;
    AUTO_FD int lock = -1;
    if (!build_tree_lock(plan, build, context->progress, &lock, error) ||
        !build_tree_create(arena, plan, build, error) ||
        !warn_of_lfs_pointer(context, plan, build, error) ||
        !folder_create(path_parent(arena, build->log), error))
        return false;
    AUTO_FD int log = open(build->log, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return error_errno(error, "cannot write %s", build->log);
    struct compilation compilation = {
        .context = context,
        .build = build,
        .build_tree = build_tree_path(arena, plan, build),
        .sandbox = build_tree_sandbox(arena, plan, build),
        .log = log,
    };
    AUTO_MERGED_USR struct merged_usr merged_usr = {0};
    compilation.sandbox.merged_usr = &merged_usr;
    compilation.sandbox.log = build->log;
    PUSH(arena, compilation.sandbox.environment, context->make_flags);
    strings_add_all(arena, &compilation.sandbox.environment, plan->variations);
    compilation.compiling = compilation.sandbox;
    return (!plan->ccache || ccache_attach(arena, plan, build, &compilation.sandbox,
                                           &compilation.compiling, error)) &&
           run_steps(&compilation, error) && tree_remove(compilation.build_tree, error);
}
