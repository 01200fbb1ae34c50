#include "test/test_script.h"

#include "elf/view.h"
#include "model/language_module.h"
#include "model/placeholder.h"
#include "sandbox/sandbox.h"
#include "util/file.h"
#include "util/path.h"
#include "util/progress.h"
#include "util/tree.h"

#include <string.h>
#include <unistd.h>

#define INPUTS_MOUNT "/.test"

enum { LINES_SHOWN = 20, BYTES_SHOWN = 4096 };

// The copies are readable by all, since root's tests run as nobody.
static bool copy_inputs(struct arena *arena, const struct planned_test *planned, const char *inputs,
                        struct error *error)
{
    const char *files = path_join(arena, inputs, "files");
    const char *script = path_join(arena, inputs, "script");
    if (!folder_create(files, error) || !file_write_scratch(script, planned->script, error))
        return false;
    chmod(script, 0644);
    FOR_EACH (file, planned->test->files) {
        const char *copy = path_join(arena, files, path_name(*file));
        struct stat status;
        if (!file_copy_scratch(*file, copy, error))
            return false;
        chmod(copy, stat(copy, &status) == 0 && (status.st_mode & S_IXUSR) ? 0755 : 0644);
    }
    return folders_open_to_all(arena, inputs, error);
}

// `entry` is NAME=FOLDER. The last setting of a variable counts.
static void prepend_path(struct arena *arena, strings *environment, const char *entry)
{
    const char *start = text_slice(arena, entry, strcspn(entry, "=") + 1), *earlier = NULL;
    FOR_EACH (setting, *environment)
        if (text_starts(*setting, start))
            earlier = *setting + strlen(start);
    PUSH(arena, *environment,
         earlier && *earlier ? text_format(arena, "%s:%s", entry, earlier) : entry);
}

static bool add_language_paths(struct view *view, const struct node *node, strings *environment,
                               struct error *error)
{
    struct arena *arena = view->arena;
    const struct view_file *prefix =
        node->layout.implicit ? NULL : view_find(view, node->layout.prefix);
    tree_entries entries = {0};
    if (prefix && prefix->host_path && !tree_list(arena, prefix->host_path, &entries, error))
        return false;
    strings paths = {0};
    FOR_EACH (entry, entries) {
        struct language_module module = language_module_of(arena, entry->path);
        if (module.language)
            strings_add_once(arena, &paths,
                             language_module_search_path(arena, &module, node->layout.prefix));
    }
    FOR_EACH (path, paths)
        prepend_path(arena, environment, *path);
    return true;
}

static bool add_module_settings(struct arena *arena, const struct node *node, strings *environment,
                                struct error *error)
{
    FOR_EACH (declared, node->recipe->system_files) {
        if (declared->kind != SYSTEM_FILE_MODULE || !node_matches(node, &declared->when))
            continue;
        FOR_EACH (setting, declared->names) {
            const char *expanded =
                placeholders_expand(arena, node, *setting, declared->origin, error);
            if (!expanded)
                return false;
            PUSH(arena, *environment, expanded);
        }
        FOR_EACH (entry, declared->prepends) {
            const char *expanded =
                placeholders_expand(arena, node, *entry, declared->origin, error);
            if (!expanded)
                return false;
            prepend_path(arena, environment, expanded);
        }
    }
    return true;
}

// The environment is what loading the packages' modules gives. It has no LD_LIBRARY_PATH, so that
// a wrong RUNPATH fails here as it would in a job.
static bool make_environment(struct arena *arena, const struct node_tree *tree, node_list loaded,
                             strings *environment, struct error *error)
{
    strings path = {0}, pkg_config_path = {0}, prefixes = {0};
    FOR_EACH (node, loaded) {
        const struct layout *layout = &(*node)->layout;
        if (!layout->prefix || text_equal(layout->prefix, SYSTEM_PREFIX))
            continue;
        STRINGS_ADD(arena, &path, path_join(arena, layout->prefix, "bin"),
                    path_join(arena, layout->prefix, "sbin"));
        PUSH(arena, pkg_config_path, path_join(arena, layout->lib, "pkgconfig"));
        PUSH(arena, prefixes, layout->prefix);
    }
    FOR_EACH (node, loaded)
        if ((*node)->compiler->binutils)
            strings_add_once(arena, &path, path_join(arena, (*node)->compiler->binutils, "bin"));
    PUSH(arena, path, SANDBOX_PATH);
    STRINGS_ADD(arena, environment, text_format(arena, "PATH=%s", strings_join(arena, path, ":")),
                text_format(arena, "PKG_CONFIG_PATH=%s", strings_join(arena, pkg_config_path, ":")),
                text_format(arena, "CMAKE_PREFIX_PATH=%s", strings_join(arena, prefixes, ":")));
    struct view view = {arena, tree->root.folder, tree->mounts, {0}};
    // The last setting of a variable counts, so the test's own package comes last.
    for (size_t i = loaded.count; i-- > 0;)
        if (!loaded.items[i]->external &&
            (!add_language_paths(&view, loaded.items[i], environment, error) ||
             !add_module_settings(arena, loaded.items[i], environment, error)))
            return false;
    return true;
}

static strings last_lines(struct arena *arena, const char *log)
{
    char *tail = file_read_tail(arena, log, 0, BYTES_SHOWN);
    for (char *at = tail; at && *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            *at = ' ';
    strings lines = text_split(arena, tail ? tail : "", "\n"), last = {0};
    for (size_t i = lines.count > LINES_SHOWN ? lines.count - LINES_SHOWN : 0; i < lines.count; i++)
        PUSH(arena, last, lines.items[i]);
    return last;
}

static void judge(struct arena *arena, const struct installed_test *test, int status,
                  struct test_result *result)
{
    if (status == 0) {
        result->outcome = TEST_PASSED;
        return;
    }
    bool timed_out = result->seconds >= test->timeout;
    result->outcome = timed_out ? TEST_TIMED_OUT : TEST_FAILED;
    result->reason =
        timed_out ? text_format(arena, "did not end within its timeout of %d s", test->timeout)
                  : text_format(arena, "exits with %d", status);
    result->last_lines = last_lines(arena, result->log);
}

bool test_script_run(struct arena *arena, const struct planned_test *planned,
                     const struct node_tree *tree, const char *inputs, struct test_result *result,
                     struct error *error)
{
    struct sandbox sandbox = {.root = &tree->root,
                              .isolated = true,
                              .as_node = true,
                              .mounts = tree->mounts,
                              .log = result->log};
    UNSHARE(arena, sandbox.mounts);
    PUSH(arena, sandbox.mounts, {inputs, INPUTS_MOUNT, false});
    const char *start = text_format(arena,
                                    "cp -R " INPUTS_MOUNT "/files /tmp/test\n"
                                    "cd /tmp/test\n"
                                    "exec timeout --kill-after=5 %d sh -e " INPUTS_MOUNT "/script",
                                    planned->test->timeout);
    if (!copy_inputs(arena, planned, inputs, error) ||
        !make_environment(arena, tree, planned->loaded, &sandbox.environment, error) ||
        !file_write_scratch(result->log, "", error))
        return false;
    struct process_result ended;
    double started = clock_seconds();
    if (!sandbox_run_script(arena, &sandbox, start, &ended, error))
        return false;
    result->seconds = clock_seconds() - started;
    judge(arena, planned->test, ended.status, result);
    return true;
}
