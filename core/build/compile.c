#include "build/compile.h"

#include "build/build_log.h"
#include "build/build_tree.h"
#include "build/ccache.h"
#include "build/destdir.h"
#include "build/kept_tree.h"
#include "build/tree_edits.h"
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
    struct tree_record *record;
    struct sandbox sandbox;
    int log;
    struct sandbox compiling; // for the steps of the phase "build"
};

static bool log_text(const struct compilation *compilation, const char *text, struct error *error)
{
    return fd_write_all(compilation->log, text, strlen(text)) ||
           error_errno(error, "cannot write %s", compilation->build->log);
}

// `shown` is the phase as the message names it.
static bool fail(struct arena *arena, const struct build *build, const char *phase,
                 const char *shown, const char *cause, struct error *error)
{
    build_log_add_failure(build->log, phase, cause);
    return error_set(error, ERROR_FAILED, "%s %s failed in %s\n    %s", build->node->id,
                     build->node->version, shown, text_replace(arena, cause, "\n", "\n    "));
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
    strings lines = diagnose_step(arena, output ? output : "", compilation->record->tree);
    if (!lines.count)
        PUSH(arena, lines, "the step printed nothing");
    const char *shown = text_format(arena, "%s (exit code %d)", phase, result.status);
    return fail(arena, compilation->build, step->phase, shown, strings_join(arena, lines, "\n"),
                error);
}

// A patch's step is shown with the patch's name.
static const char *shown_phase(struct arena *arena, const struct build *build, size_t number)
{
    const char *phase = build->steps.items[number].phase;
    size_t patches = 0;
    for (size_t i = 0; i < number; i++)
        patches += text_equal(build->steps.items[i].phase, "patch");
    if (!text_equal(phase, "patch") || patches >= build->patches.count)
        return phase;
    return text_format(arena, "patch %s", path_name(build->patches.items[patches]->path));
}

// The record is written after each step, so that a retry can also follow a kill or a time limit.
static bool record_step(const struct compilation *compilation, const struct step *step,
                        struct error *error)
{
    struct arena *arena = compilation->context->arena;
    struct tree_record *record = compilation->record;
    bool had_installed = record->before_install < record->done.count;
    PUSH(arena, record->done, step_hash(arena, step));
    if (!had_installed && !folder_names(arena, path_join(arena, record->tree, "stage")).count)
        record->before_install = record->done.count;
    return tree_record_write(record, error);
}

// A tree's source files are listed before its first step, and again after each step that makes the
// source.
static bool run_steps(const struct compilation *compilation, size_t end, struct error *error)
{
    struct arena *arena = compilation->context->arena;
    const struct build *build = compilation->build;
    const struct tree_record *record = compilation->record;
    const char *heading =
        text_format(arena, "==> %s %s, key %s\n%s\n", build->node->id, build->node->version,
                    build->key, strings_join(arena, build->environment, "\n"));
    if (!log_text(compilation, heading, error))
        return false;
    const char *shown = NULL;
    for (size_t i = record->done.count; i < end; i++) {
        const struct step *step = &build->steps.items[i];
        const char *phase = shown_phase(arena, build, i);
        if (!text_equal(phase, shown))
            progress_report(compilation->context->progress, PROGRESS_PHASE, build->node->id, "%s",
                            phase);
        shown = phase;
        if (!run_step(compilation, step, phase, error) || !record_step(compilation, step, error) ||
            (i < source_step_count(build) && !tree_edits_list_source(record, error)))
            return false;
    }
    return true;
}

bool compile_steps(const struct task_context *context, const struct plan *plan,
                   const struct build *build, struct tree_record *record, size_t end,
                   struct error *error)
{
    struct arena *arena = context->arena;
    if (!folder_create(path_parent(arena, build->log), error) ||
        (!record->done.count && !tree_edits_have_baseline(record) &&
         !tree_edits_list_source(record, error)))
        return false;
    AUTO_FD int log = open(build->log, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return error_errno(error, "cannot write %s", build->log);
    progress_report(context->progress, PROGRESS_LOG, context->subject, "%s", build->log);
    struct compilation compilation = {
        .context = context,
        .build = build,
        .record = record,
        .sandbox = build_tree_sandbox(arena, plan, build, record->tree),
        .log = log,
    };
    AUTO_MERGED_USR struct merged_usr merged_usr = {0};
    compilation.sandbox.merged_usr = &merged_usr;
    compilation.sandbox.log = build->log;
    if (context->make_flags)
        PUSH(arena, compilation.sandbox.environment, context->make_flags);
    strings_add_all(arena, &compilation.sandbox.environment, plan->variations);
    compilation.compiling = compilation.sandbox;
    return (!plan->ccache || ccache_attach(arena, plan, build, &compilation.sandbox,
                                           &compilation.compiling, error)) &&
           run_steps(&compilation, end, error);
}

bool compile_commit(const struct task_context *context, const struct build *build, const char *tree,
                    struct error *error)
{
    struct arena *arena = context->arena;
    return destdir_commit(arena, build, path_join(arena, tree, "stage"), context->progress,
                          error) ||
           fail(arena, build, "install", "install", error->text, error);
}

// Most Git LFS pointers stand for test data that no build reads, so a pointer does not stop the
// build. But a build may embed or compress a pointer, and the check of the installed files cannot
// see that.
static bool warn_of_lfs_pointer(const struct task_context *context, const char *tree,
                                const struct build *build, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *source = path_join(arena, tree, "source");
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
    const char *tree = build_tree_path(arena, plan, build);
    const char *old_tree = kept_tree_path(arena, plan, build);
    struct tree_record record = tree_record_new(arena, tree, build);
    kept_trees_expire(plan, context->progress);
    if (!text_equal(old_tree, tree))
        kept_tree_remove_if_free(plan, old_tree, context->progress);
    if (build_tree_is_in_use(plan, tree))
        progress_report(
            context->progress, PROGRESS_NOTE, context->subject,
            "a shell or another run is using its tree; the build starts when that ends");
    AUTO_FD int lock = -1;
    if (!build_tree_lock(plan, tree, context->progress, context->subject, &lock, error) ||
        !kept_tree_remove(tree, context->progress, error))
        return false;
    if (!build_tree_create(arena, plan, build, tree, error) || !tree_record_write(&record, error) ||
        !warn_of_lfs_pointer(context, tree, build, error)) {
        build_log_add_failure(build->log, "unpack", error->text);
        return false;
    }
    if (compile_steps(context, plan, build, &record, build->steps.count, error) &&
        compile_commit(context, build, tree, error))
        return true;
    return error_set(error, error->kind, "%s%s\n  log:   %s\n  tree:  %s", error->text,
                     source_left_out_text(arena, &build->source), build->log,
                     kept_tree_keep(arena, plan, &record));
}
