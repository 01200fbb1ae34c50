// rpm expands macros and patterns in a file's name over and over, and no quoting stops it. But a
// line that names a folder brings in every name below it safely. So folders are listed whole
// wherever they can be.
#include "rpm/files_section.h"

#include "util/path.h"

#include <string.h>

static void mark_folders_above(struct arena *arena, const char *path, struct map *folders)
{
    for (const char *folder = path_parent(arena, path); !map_get(folders, folder);
         folder = path_parent(arena, folder))
        map_put(arena, folders, folder, folder);
}

static bool is_below_any(struct arena *arena, const char *path, const struct map *folders)
{
    while (!text_equal(path, "/")) {
        path = path_parent(arena, path);
        if (map_get(folders, path))
            return true;
    }
    return false;
}

static bool needs_own_line(const struct package_file *file)
{
    return file->flags || file->declared;
}

// The folders that cannot be listed whole. Each holds something that the subpackage lacks, or that
// needs a line of its own.
static struct map mixed_folders(struct arena *arena, const struct package *package,
                                const struct subpackage *subpackage)
{
    struct map ours = {0}, mixed = {0};
    FOR_EACH (file, subpackage->files) {
        map_put(arena, &ours, (*file)->path, *file);
        if (needs_own_line(*file))
            mark_folders_above(arena, (*file)->path, &mixed);
    }
    FOR_EACH (file, package->files)
        if (!map_get(&ours, (*file)->path))
            mark_folders_above(arena, (*file)->path, &mixed);
    FOR_EACH (path, package->left_out)
        mark_folders_above(arena, *path, &mixed);
    return mixed;
}

static void add_line(struct buffer *spec, const struct package_file *file, bool only_folder)
{
    const char *config = file->flags & FILE_REPLACED ? "%config " : "%config(noreplace) ";
    buffer_add(spec, "%s%s%s%s", only_folder ? "%dir " : "",
               file->flags & FILE_GHOST ? "%ghost " : "", file->flags & FILE_CONFIG ? config : "",
               file->flags & FILE_LICENSE ? "%license " : "");
    if (needs_own_line(file) && file->type != FILE_LINK)
        buffer_add(spec, "%%attr(%04o,%s,%s) ", file->mode, file->owner, file->group);
    else if (file->declared)
        buffer_add(spec, "%%attr(-,%s,%s) ", file->owner, file->group);
    buffer_add(spec, "\"%s\"\n", file->path);
}

bool files_section_add(struct buffer *spec, const struct package *package,
                       const struct subpackage *subpackage, struct error *error)
{
    AUTO_ARENA struct arena *arena = arena_new();
    struct map mixed = mixed_folders(arena, package, subpackage), whole = {0};
    buffer_add(spec, "\n%%files -n %s\n%%defattr(-,root,root,-)\n", subpackage->name);
    FOR_EACH (each, subpackage->files) {
        const struct package_file *file = *each;
        if (is_below_any(arena, file->path, &whole))
            continue;
        if (strpbrk(file->path, "%\"\\*?[]{}\n\r\t"))
            return error_set(error, ERROR_FAILED,
                             "%s cannot hold '%s': rpm would misread a name with one of %% \" \\ * "
                             "? [ ] { } or a line break; rename it in the recipe's last step",
                             subpackage->name, file->path);
        bool is_folder = file->type == FILE_FOLDER;
        bool is_whole = is_folder && !map_get(&mixed, file->path) && !needs_own_line(file);
        if (is_whole)
            map_put(arena, &whole, file->path, file);
        add_line(spec, file, is_folder && !is_whole);
    }
    return true;
}
