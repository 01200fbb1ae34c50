#include "package/debug_info.h"

#include "elf/elf_file.h"
#include "util/path.h"

static const char *debug_path(struct arena *arena, const char *path)
{
    return text_format(arena, DEBUG_FOLDER "%s.debug", path);
}

// A hard link names the debug file of the file's first name. gdb looks for that name in the folder
// that mirrors the link's own.
static void link_debug_file(struct package *package, const struct package_file *link)
{
    struct arena *arena = package->arena;
    const struct package_file *debug =
        map_get(&package->files_by_path, debug_path(arena, link->source));
    const char *beside_link =
        path_join(arena, path_parent(arena, link->path), path_name(link->source));
    const char *path = debug_path(arena, beside_link);
    if (!debug || map_get(&package->files_by_path, path))
        return;
    package_add_file(package, debug->subpackage,
                     (struct package_file){.path = path,
                                           .mode = debug->mode,
                                           .content = CONTENT_HARD_LINK,
                                           .source = debug->path});
}

void debug_info_split(struct package *package)
{
    // Adding a file may move the list, so the loops run over a copy.
    file_list files = package->files;
    UNSHARE(package->arena, files);
    FOR_EACH (each, files) {
        const struct package_file *file = *each;
        if (file->type != FILE_REGULAR || file->content != CONTENT_BUILT ||
            !elf_file_can_be_stripped(file->host_path, package->source->arch))
            continue;
        package_add_file(package, package_get(package, SUFFIX_DEBUG),
                         (struct package_file){.path = debug_path(package->arena, file->path),
                                               .mode = (file->mode & 0644) | 0400,
                                               .content = CONTENT_DEBUG_INFO,
                                               .source = file->path});
    }
    FOR_EACH (file, files)
        if ((*file)->content == CONTENT_HARD_LINK)
            link_debug_file(package, *file);
}
