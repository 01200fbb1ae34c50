#include "matrix/changed_since.h"

#include "build/build_tasks.h"
#include "fetch/git.h"
#include "matrix/matrix_run.h"
#include "store/store.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <unistd.h>

// A hash of all that the cell would build, audit and package; NULL on failure. For a cell that does
// not resolve it is just the state, since the explanation cites line numbers, which often move.
static const char *fingerprint(const struct cell_run *cell, struct error *error)
{
    struct arena *arena = cell->stack.project->arena;
    struct buffer text = {.arena = arena};
    source_package_list source_packages = {0};
    if (cell->row.state != CELL_READY)
        return cell_state_name(cell->row.state);
    const struct plan *plan = &cell->stack.planned->plan;
    if (!stack_packages_describe(cell->stack.planned, &source_packages, error))
        return NULL;
    FOR_EACH (node, plan->graph->nodes)
        if (!(*node)->external && plan->builds[(*node)->index])
            hash_field(&text, "audit",
                       build_audit_stamp(arena, plan, plan->builds[(*node)->index]));
    FOR_EACH (source_package, source_packages)
        hash_field(&text, (*source_package)->key,
                   text_format(arena, "%d", (*source_package)->release_min));
    return hash_text(arena, buffer_text(&text));
}

static bool take_fingerprints(const struct matrix_request *request,
                              const struct selection *selection, struct map *by_name,
                              struct error *error)
{
    __attribute__((cleanup(matrix_close))) struct matrix_run run = {0};
    if (!matrix_resolve(request, selection, &run, error) || !matrix_plan_dry_run(&run, error))
        return false;
    FOR_EACH (cell, run.cells) {
        const char *hash = fingerprint(*cell, error);
        if (!hash)
            return false;
        map_put(request->runtime->arena, by_name, (*cell)->row.cell->name, hash);
    }
    return true;
}

// Maps a path in today's checkout to the same path in the old one. A path outside is kept.
static const char *old_path(struct arena *arena, const char *path, const char *top,
                            const char *old_top)
{
    if (!path || !path_exists(path))
        return path;
    const char *now = path_absolute(arena, path), *below = path_below(now, top);
    return below ? path_join(arena, old_top, below) : now;
}

static bool take_old_fingerprints(struct matrix_request old, const char *top, const char *old_top,
                                  struct map *by_name, struct error *error)
{
    struct arena *arena = old.runtime->arena;
    const char *here = path_absolute(arena, "."), *there = old_path(arena, here, top, old_top);
    struct selection selection;
    UNSHARE(arena, old.project.recipes);
    FOR_EACH (folder, old.project.recipes)
        *folder = old_path(arena, *folder, top, old_top);
    old.matrix.file = old_path(arena, old.matrix.file, top, old_top);
    old.matrix.cells.count = 0;
    if (chdir(there) != 0)
        return error_errno(error, "cannot enter this folder as it was");
    bool taken = selection_read(&old, &selection, error) &&
                 take_fingerprints(&old, &selection, by_name, error);
    return chdir(here) == 0 && taken;
}

// With --previous a repository is written anew. Its unchanged cells must run too, or it would
// lose their packages.
static cell_list with_whole_groups(struct arena *arena, cell_list all, cell_list changed)
{
    cell_list cells = {0};
    FOR_EACH (cell, all) {
        bool wanted = false;
        FOR_EACH (other, changed)
            wanted |= text_equal(cell->name, other->name) ||
                      (cells_in_same_group(cell, other) && !*cell->values[AXIS_VERSIONS] &&
                       !*other->values[AXIS_VERSIONS]);
        if (wanted)
            PUSH(arena, cells, *cell);
    }
    return cells;
}

bool changed_since_narrow(const struct matrix_request *request, struct selection *selection,
                          struct error *error)
{
    struct arena *arena = request->runtime->arena;
    const char *revision = request->matrix.changed_since;
    struct map before = {0}, after = {0};
    AUTO_ERROR struct error old_error = {0};
    if (!take_fingerprints(request, selection, &after, error))
        return false;
    const char *old_top = store_partial_folder(arena, request->runtime->home, error);
    if (!old_top)
        return false;
    const char *top = checkout_revision(arena, revision, old_top, error);
    if (top && !take_old_fingerprints(*request, top, old_top, &before, &old_error))
        progress_report(request->runtime->progress, PROGRESS_NOTE, NULL,
                        "every cell counts as changed, since at %s: %s", revision, old_error.text);
    tree_discard(old_top);
    if (!top)
        return error_set(error, ERROR_INPUT,
                         "--changed-since %s: %s; run it in a git checkout that has this revision, "
                         "which a shallow clone may lack",
                         revision, error->text);
    cell_list changed = {0};
    FOR_EACH (cell, selection->cells)
        if (!text_equal(map_get(&before, cell->name), map_get(&after, cell->name)))
            PUSH(arena, changed, *cell);
    if (request->publish.previous)
        changed = with_whole_groups(arena, selection->cells, changed);
    selection->narrowed |= changed.count < selection->cells.count;
    selection->cells = changed;
    return true;
}
