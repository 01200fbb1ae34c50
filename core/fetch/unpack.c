#include "fetch/extract.h"
#include "fetch/folder.h"
#include "fetch/git_pack.h"
#include "fetch/source.h"
#include "model/recipe.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/tree.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool report_change(const struct chosen_source *chosen, const char *path, const char *found,
                          const char *next_step, struct error *error)
{
    return error_set(error, ERROR_FAILED,
                     "%s has changed since it was checked\n  expected %s\n  found    %s\n%s", path,
                     chosen->digest, found, next_step);
}

bool source_check(const struct chosen_source *chosen, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *found = hash_file(arena, chosen->path, error);
    if (!found || text_equal(found, chosen->digest))
        return found;
    // A damaged download is removed, but a user's own file never is. A download is told from a
    // user's file by its name, which is its digest.
    bool removed = text_equal(path_name(chosen->path), chosen->digest) &&
                   !text_equal(chosen->path, chosen->source->location) && unlink(chosen->path) == 0;
    const char *next_step =
        removed ? "it is now out of the downloads folder; run the command again to fetch it anew"
                : "run the command again";
    return report_change(chosen, chosen->path, found, next_step, error);
}

// The copy is what gets hashed, so an edit at any moment cannot be built under the old digest.
static bool copy_and_check_folder(struct arena *arena, const struct chosen_source *chosen,
                                  const char *copy, struct error *error)
{
    tree_entries copied = {0};
    if (!folder_copy(chosen->folder, copy, error) || !tree_list(arena, copy, &copied, error))
        return false;
    const char *found = hash_entries(arena, copy, copied, error);
    if (!found || text_equal(found, chosen->digest))
        return found;
    const char *changed = folder_first_change(chosen->folder);
    return report_change(chosen, changed ? path_join(arena, chosen->path, changed) : chosen->path,
                         found,
                         "do not edit a source during a run; a file that always changes, such as a "
                         "log, belongs outside the folder or in .gitignore",
                         error);
}

static const char *unpack_whole(struct arena *arena, const struct chosen_source *chosen,
                                const char *work, struct error *error)
{
    const char *folder = path_join(arena, work, "whole");
    if (chosen->source->kind == SOURCE_GIT) {
        if (!git_is_installed(error))
            return NULL;
        if (pack_checkout(chosen->path, chosen->digest, path_join(arena, work, "git"), folder,
                          error))
            return folder;
        error_set(error, ERROR_FAILED, "%s; if %s is incomplete, delete it to fetch it anew",
                  error->text, chosen->path);
        return NULL;
    }
    if (chosen->folder)
        return copy_and_check_folder(arena, chosen, folder, error) ? folder : NULL;
    const char *top =
        source_check(chosen, error) ? extract_archive(arena, chosen->path, folder, error) : NULL;
    // The user may have saved a local archive again during the extraction.
    return top && (!source_is_used_in_place(chosen->source) || source_check(chosen, error)) ? top
                                                                                            : NULL;
}

static const char *take_inside(struct arena *arena, const char *top, const char *inside,
                               const char *work, struct error *error)
{
    char real_top[PATH_MAX], real[PATH_MAX];
    if (!realpath(top, real_top) || !realpath(path_join(arena, top, inside), real)) {
        error_set(error, ERROR_FAILED,
                  "it has no '%s'; `inside` is a path below its top folder, which holds %s", inside,
                  strings_join(arena, folder_names(arena, top), ", "));
        return NULL;
    }
    if (!path_below(real, real_top)) {
        error_set(error, ERROR_FAILED, "its '%s' is a link to a place outside it", inside);
        return NULL;
    }
    return path_is_folder(real)
               ? text_copy(arena, real)
               : extract_archive(arena, real, path_join(arena, work, "inside"), error);
}

// Every mode becomes 0755 or 0644, so that nobody's umask can affect a build.
static bool normalize_modes(struct arena *arena, const char *top, tree_entries entries,
                            struct error *error)
{
    PUSH(arena, entries, {.path = ".", .status.st_mode = S_IXUSR});
    FOR_EACH (entry, entries) {
        mode_t wanted = entry->status.st_mode & S_IXUSR ? 0755 : 0644;
        if (entry->link || (entry->status.st_mode & 07777) == wanted)
            continue;
        const char *path = path_join(arena, top, entry->path);
        if (chmod(path, wanted) != 0)
            return error_errno(error, "cannot set the mode of %s", path);
    }
    return true;
}

bool source_unpack(const struct chosen_source *chosen, const char *folder, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    const char *work = folder_create_tmp(arena, path_parent(arena, folder), error);
    if (!work)
        return false;
    const char *top = unpack_whole(arena, chosen, work, error);
    if (top && chosen->source->inside)
        top = take_inside(arena, top, chosen->source->inside, work, error);
    tree_entries entries = {0};
    bool good = top && tree_list(arena, top, &entries, error) &&
                normalize_modes(arena, top, entries, error) &&
                (rename(top, folder) == 0 || error_errno(error, "cannot create %s", folder));
    tree_discard(work);
    return good || error_set(error, ERROR_FAILED, "cannot unpack %s: %s",
                             source_text(arena, chosen->source), error->text);
}

// The check comes last, so that it also sees a change that was made during the copy.
static bool copy_plain_file(const struct chosen_source *chosen, const char *to, struct error *error)
{
    return file_copy_scratch(chosen->path, to, error) && source_check(chosen, error) &&
           (chmod(to, 0644) == 0 || error_errno(error, "cannot set the mode of %s", to));
}

bool source_unpack_seconds(const struct chosen_source *chosen, const char *folder,
                           struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    if (chosen->seconds.count &&
        (!folder_create(folder, error) || !folder_reset_access(folder, error)))
        return false;
    FOR_EACH (each, chosen->seconds) {
        const char *to = path_join(arena, folder, each->second->name);
        if (!(each->second->is_copied ? copy_plain_file(each, to, error)
                                      : source_unpack(each, to, error)))
            return false;
    }
    return true;
}
