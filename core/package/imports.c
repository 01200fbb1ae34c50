#include "package/imports.h"

#include "elf/elf_file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/tree.h"

typedef VECTOR(const struct elf_file *) elf_files;

static elf_files elf_files_below(struct arena *arena, const char *top)
{
    AUTO_ERROR struct error not_a_folder = {0};
    tree_entries entries = {0};
    strings paths = {0};
    if (!tree_list(arena, top, &entries, &not_a_folder))
        PUSH(arena, paths, top);
    FOR_EACH (entry, entries)
        if (S_ISREG(entry->status.st_mode))
            PUSH(arena, paths, path_join(arena, top, entry->path));
    elf_files files = {0};
    FOR_EACH (path, paths) {
        // A stub stands for a driver, which is no part of the package.
        bool stub = text_equal(path_name(path_parent(arena, *path)), "stubs");
        const struct elf_file *file = stub ? NULL : elf_file_read(arena, *path);
        if (file)
            PUSH(arena, files, file);
    }
    return files;
}

void imports_gather_defined(struct arena *arena, const char *path, struct map *defined)
{
    elf_files files = elf_files_below(arena, path);
    FOR_EACH (file, files)
        if (!(*file)->program)
            FOR_EACH (symbol, (*file)->defined)
                map_put(arena, defined, symbol->name, symbol);
}

static struct map defined_by(struct arena *arena, const struct plan *plan, const struct node *node)
{
    struct map defined = {0};
    if (!node->external)
        imports_gather_defined(arena, plan->jobs[node->index]->tree, &defined);
    else
        FOR_EACH (file, node->external->files)
            imports_gather_defined(arena, *file, &defined);
    return defined;
}

json_t *imports_find(struct arena *arena, const struct plan *plan, const struct bundle *bundle)
{
    json_t *imports = json_object();
    if (!bundle->requirements.count)
        return imports;
    elf_files files = elf_files_below(arena, bundle->job->tree);
    FOR_EACH (requirement, bundle->requirements) {
        const struct node *provider = requirement->edge->node;
        struct map defined = defined_by(arena, plan, node_as_compiled(provider));
        strings names = {0};
        FOR_EACH (file, files)
            FOR_EACH (symbol, (*file)->undefined)
                // A version names its library, and a provider may merely wrap the C library's.
                if (!symbol->weak && map_get(&defined, symbol->name) &&
                    text_equal(((struct elf_symbol *)map_get(&defined, symbol->name))->version,
                               symbol->version))
                    strings_add_once(arena, &names, symbol->name);
        strings_sort(&names);
        json_object_set_new(imports, provider->rpm_name, json_strings(names));
    }
    return imports;
}
