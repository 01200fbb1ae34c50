#include "package/contents.h"

#include "elf/elf_file.h"
#include "util/path.h"

#include <string.h>

enum { MAIN, DEVEL, LEFT_OUT = -1 };

struct division {
    struct arena *arena;
    const struct bundle *bundle;
    struct contents *contents;
    const char *prefix, *top; // as installed, and on this host
    tree_entries entries;
    int *owners; // by entry: an index into contents->parts, or LEFT_OUT
};

static const char *part_name(struct arena *arena, const struct bundle *bundle, const char *suffix)
{
    return text_format(arena, "%s-%s", bundle->name, suffix);
}

struct part *contents_part(struct arena *arena, const struct contents *contents,
                           const struct bundle *bundle, const char *suffix)
{
    const char *name = part_name(arena, bundle, suffix);
    FOR_EACH (part, contents->parts)
        if (text_equal(part->name, name))
            return part;
    return NULL;
}

static int part_index(struct division *it, const char *suffix, const char *summary,
                      const char *feature)
{
    struct contents *contents = it->contents;
    const struct part *part = contents_part(it->arena, contents, it->bundle, suffix);
    if (part)
        return (int)(part - contents->parts.items);
    PUSH(it->arena, contents->parts,
         {.name = part_name(it->arena, it->bundle, suffix),
          .summary =
              summary ? summary : text_format(it->arena, "%s: %s", it->bundle->summary, suffix),
          .feature = feature});
    return (int)contents->parts.count - 1;
}

// lib/libx.so, if only the linker looks for that name.
static bool is_link_name(const struct division *it, const struct tree_entry *entry)
{
    const char *name = path_name(entry->path);
    if (!entry->link || !path_matches("lib/*.so", entry->path) ||
        path_matches_any(it->bundle->opened, name))
        return false;
    AUTO_ARENA struct arena *arena = arena_new();
    const struct elf_file *library = elf_file_read(arena, path_join(arena, it->top, entry->path));
    return library && library->soname && !text_equal(library->soname, name);
}

static bool is_for_developers(const struct division *it, const struct tree_entry *entry)
{
    static const char *const patterns[] = {"include",         "lib/*.a",       "lib/*.mod",
                                           "lib/cmake",       "lib/pkgconfig", "share/aclocal",
                                           "share/pkgconfig", "share/man/man3"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (path_matches(patterns[i], entry->path))
            return true;
    return is_link_name(it, entry);
}

static int choose_owner(struct division *it, const struct tree_entry *entry)
{
    const struct node *node = it->bundle->job->node;
    FOR_EACH (file, it->bundle->settings)
        if (text_equal(path_below(file->path, it->prefix), entry->path))
            return LEFT_OUT;
    FOR_EACH (subpackage, node->recipe->subpackages)
        if (node_matches(node, &subpackage->when) &&
            (!subpackage->feature || settings_on(node->features, subpackage->feature)) &&
            path_matches_any(subpackage->files, entry->path))
            return part_index(it, subpackage->name, subpackage->summary, subpackage->feature);
    return is_for_developers(it, entry) ? DEVEL : MAIN;
}

// rpm expands macros and globs in %files, over and over, and no quoting stops it.
static bool add_line(struct arena *arena, struct part *part, const char *directive,
                     const char *path, struct error *error)
{
    if (strpbrk(path, "%\"\\*?[]{}\n\r\t"))
        return error_set(error, ERROR_FAILED,
                         "%s cannot hold '%s': rpm would misread a name with one of %% \" \\ * ? "
                         "[ ] { } or a line break; rename it in the recipe's last step",
                         part->name, path);
    strings_add_once(arena, &part->file_lines, text_format(arena, "%s\"%s\"", directive, path));
    return true;
}

// Erasing the last package then leaves /opt as it was.
static bool add_folders_above(struct arena *arena, struct part *part, const char *path,
                              struct error *error)
{
    const char *parent = path_parent(arena, path);
    return !text_starts(parent, "/opt/") || (add_folders_above(arena, part, parent, error) &&
                                             add_line(arena, part, "%dir ", parent, error));
}

static bool is_config(const struct tree_entry *entry)
{
    return path_below(entry->path, "etc");
}

// If the folder at `first` and all in it have one owner, its last entry; else `first`.
static size_t end_of_whole_folder(const struct division *it, size_t first)
{
    const struct tree_entry *entries = it->entries.items;
    size_t last = first;
    while (last + 1 < it->entries.count && path_below(entries[last + 1].path, entries[first].path))
        if (it->owners[++last] != it->owners[first] || is_config(&entries[last]))
            return first;
    return last;
}

// A whole folder takes one line, which also brings in any name safely.
static bool list_entries(struct division *it, struct error *error)
{
    for (size_t i = 0; i < it->entries.count; i++) {
        const struct tree_entry *entry = &it->entries.items[i];
        if (it->owners[i] == LEFT_OUT)
            continue;
        struct part *part = &it->contents->parts.items[it->owners[i]];
        const char *directive = "";
        if (S_ISDIR(entry->status.st_mode)) {
            size_t last = end_of_whole_folder(it, i);
            directive = last == i ? "%dir " : "";
            i = last;
        } else if (is_config(entry)) {
            directive = "%config(noreplace) ";
            part->has_config = true;
        }
        if (!add_line(it->arena, part, directive, path_join(it->arena, it->prefix, entry->path),
                      error))
            return false;
    }
    return true;
}

static bool divide_job(struct division *it, struct error *error)
{
    struct arena *arena = it->arena;
    struct contents *contents = it->contents;
    part_index(it, "devel", text_format(arena, "%s: development files", it->bundle->summary), NULL);
    if (!tree_list(arena, it->top, &it->entries, error))
        return false;
    it->owners = NEW_ARRAY(arena, int, it->entries.count);
    for (size_t i = 0; i < it->entries.count; i++) {
        const struct tree_entry *entry = &it->entries.items[i];
        it->owners[i] = choose_owner(it, entry);
        if (it->owners[i] != LEFT_OUT && !S_ISDIR(entry->status.st_mode))
            PUSH(arena, contents->parts.items[it->owners[i]].files, entry->path);
    }
    if (!add_folders_above(arena, &contents->parts.items[MAIN], it->prefix, error) ||
        !add_line(arena, &contents->parts.items[MAIN], "%dir ", it->prefix, error) ||
        !list_entries(it, error))
        return false;
    size_t kept = 1;
    for (size_t i = 1; i < contents->parts.count; i++)
        if (contents->parts.items[i].files.count)
            contents->parts.items[kept++] = contents->parts.items[i];
    contents->parts.count = kept;
    return true;
}

bool contents_divide(struct arena *arena, const struct bundle *bundle, struct contents *contents,
                     struct error *error)
{
    PUSH(arena, contents->parts, {.name = bundle->name, .summary = bundle->summary});
    if (bundle->job)
        return divide_job(&(struct division){.arena = arena,
                                             .bundle = bundle,
                                             .contents = contents,
                                             .prefix = bundle->job->node->layout.prefix,
                                             .top = job_prefix_on_host(arena, bundle->job)},
                          error);
    struct part *part = contents->parts.items;
    part->has_config = true;
    FOR_EACH (file, bundle->settings)
        if (!add_folders_above(arena, part, file->path, error) ||
            !add_line(arena, part, "%config(noreplace) ", file->path, error))
            return false;
    return true;
}
