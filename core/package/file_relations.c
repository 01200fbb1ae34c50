#include "package/file_relations.h"

#include "elf/loader.h"
#include "package/compiler_relations.h"
#include "package/usr_provides.h"
#include "util/file.h"
#include "util/path.h"
#include "util/tree.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct file_scan {
    struct package *package;
    struct library_provider self;
    struct map providers;  // from a file's name to the struct library_provider that has it
    struct loader *loader; // sees the build root and the installed stack
};

static bool index_provider(struct file_scan *scan, const struct library_provider *provider,
                           struct error *error)
{
    struct arena *arena = scan->package->arena;
    tree_entries entries = {0};
    FOR_EACH (path, provider->host_paths) {
        if (!path_is_folder(*path))
            PUSH(arena, entries, {.path = *path});
        else if (!tree_list(arena, *path, &entries, error))
            return false;
    }
    FOR_EACH (entry, entries)
        if (!map_get(&scan->providers, path_name(entry->path)))
            map_put(arena, &scan->providers, path_name(entry->path), provider);
    return true;
}

// The package itself comes first, then what hpcbuild built, and then the externals.
static bool index_providers(struct file_scan *scan, struct error *error)
{
    const struct build_rules *rules = &scan->package->source->rules;
    if (!index_provider(scan, &scan->self, error))
        return false;
    FOR_EACH (library, rules->libraries)
        if (!library->external && !index_provider(scan, library, error))
            return false;
    FOR_EACH (library, rules->libraries)
        if (library->external && !index_provider(scan, library, error))
            return false;
    return true;
}

static bool is_plain(const char *name)
{
    return text_is_word(name, "._+-");
}

// A soname of the stack is qualified by its package's name. So it neither satisfies a requirement
// of the system, nor is satisfied by the system's library.
static void relate_stack_soname(struct package *package, const struct package_file *file,
                                enum relation_kind kind, const char *rpm_name, const char *soname,
                                const struct elf_file *elf)
{
    if (!text_starts(soname, "lib") || !is_plain(soname))
        return;
    const char *name = text_format(package->arena, "%s(%s)%s", rpm_name, soname,
                                   elf->word_bits == 64 ? "(64bit)" : "");
    package_relate(package, file->subpackage, kind, (struct relation){.name = name});
}

static void require_of_system(struct package *package, const struct package_file *file,
                              const char *name, bool found)
{
    if (name)
        package_relate(package, file->subpackage, REQUIRES,
                       (struct relation){.name = name,
                                         .supplier = found ? SUPPLIER_BUILD_ROOT : SUPPLIER_UNKNOWN,
                                         .from_linker = true});
}

static void require_system_library(struct file_scan *scan, const struct package_file *file,
                                   const struct elf_file *elf, const char *soname)
{
    struct package *package = scan->package;
    const char *installed = file->content == CONTENT_COPY ? file->source : file->path;
    struct loaded from = {installed, view_find(&scan->loader->view, installed), elf, NULL};
    const char *found =
        loader_search(package->arena, scan->loader, from.file ? &from : NULL, soname);
    const char *compiler = package->source->rules.compiler.prefix;
    if (found && compiler && path_below(path_absolute(package->arena, found), compiler)) {
        // A soname would not do here, since the system's older library has the same soname.
        compiler_require_runtime(package, file->subpackage);
        strings_add_once(package->arena, &package->stack_sonames,
                         text_copy(package->arena, soname));
        return;
    }
    require_of_system(package, file, soname_capability(package->arena, elf, soname, ""), found);
    // EL's glibc does not provide GLIBC_PRIVATE, so no node could meet that requirement.
    FOR_EACH (need, elf->version_needs)
        if (text_equal(need->library, soname) && !text_equal(need->version, "GLIBC_PRIVATE"))
            require_of_system(package, file,
                              soname_capability(package->arena, elf, soname, need->version), found);
}

static bool require_library(struct file_scan *scan, const struct package_file *file,
                            const struct elf_file *elf, const char *soname, struct error *error)
{
    struct package *package = scan->package;
    bool is_driver = path_matches_any(package->source->rules.drivers, soname);
    const struct library_provider *provider = is_driver ? NULL : map_get(&scan->providers, soname);
    if (!is_driver && !provider) {
        require_system_library(scan, file, elf, soname);
        return true;
    }
    if (!is_plain(soname))
        return error_set(error, ERROR_FAILED,
                         "%s needs '%s', which an RPM cannot name; give that library a soname of "
                         "letters, digits and . _ + -",
                         file->subpackage->name, soname);
    strings_add_once(package->arena, &package->stack_sonames, text_copy(package->arena, soname));
    if (is_driver || provider->external)
        file->subpackage->needs_vendor = true;
    else
        relate_stack_soname(package, file, REQUIRES, provider->rpm_name, soname, elf);
    if (provider && provider->rpm_name)
        strings_add_once(package->arena, &file->subpackage->linked, provider->rpm_name);
    return true;
}

static bool relate_elf_file(struct file_scan *scan, const struct package_file *file,
                            const struct elf_file *elf, struct error *error)
{
    struct package *package = scan->package;
    // GPU code and firmware are never loaded by the node's own loader.
    if (!elf_machine_is(elf->machine, package->source->arch)) {
        PUSH(package->arena, package->foreign_files, file->path);
        return true;
    }
    if (!elf->program) {
        const char *soname = elf->soname ? elf->soname : path_name(file->path);
        relate_stack_soname(package, file, PROVIDES, package->source->name, soname, elf);
        if (package->source->rules.layout.implicit)
            usr_provide_library(package, file, elf, soname);
    }
    if (elf->only_gnu_hash)
        require_of_system(package, file, "rtld(GNU_HASH)", true);
    FOR_EACH (soname, elf->needed)
        if (!require_library(scan, file, elf, *soname, error))
            return false;
    return true;
}

strings interpreter_words(struct arena *arena, const char *host_path)
{
    AUTO_FD int fd = open(host_path, O_RDONLY | O_CLOEXEC);
    char line[257] = {0}; // the kernel reads no more
    if (fd < 0 || read(fd, line, sizeof line - 1) < 2 || !text_starts(line, "#!"))
        return (strings){0};
    line[strcspn(line, "\n")] = '\0';
    return text_split(arena, line + 2, " \t\r");
}

static bool is_in_stack(const struct package *package, const char *path)
{
    FOR_EACH (prefix, package->source->rules.stack_prefixes)
        if (path_below(path, *prefix))
            return true;
    return false;
}

static void require_interpreter(struct file_scan *scan, const struct package_file *file,
                                const char *path)
{
    // A template's "#!@PERL@" or "#!/usr/bin/${name}" names no interpreter.
    if (*path != '/' || !text_is_word(path, "/._+-") || is_in_stack(scan->package, path))
        return;
    const struct view_file *found = view_find(&scan->loader->view, path);
    enum supplier supplier = !found         ? SUPPLIER_UNKNOWN
                             : found->mount ? SUPPLIER_STACK
                                            : SUPPLIER_BUILD_ROOT;
    package_relate(scan->package, file->subpackage, REQUIRES,
                   (struct relation){.name = path, .supplier = supplier});
}

// Scripts in share/ are mostly examples, which should not bring their interpreters onto each node.
static void relate_script(struct file_scan *scan, const struct package_file *file)
{
    if (!(file->mode & 0111) || (file->recipe_path && path_below(file->recipe_path, "share")))
        return;
    strings words = interpreter_words(scan->package->arena, file->host_path);
    if (words.count)
        require_interpreter(scan, file, words.items[0]);
    if (words.count > 1 && text_ends(words.items[0], "/bin/env"))
        require_interpreter(scan, file, words.items[1]);
}

bool file_relations_add(struct package *package, const struct build_root *root, struct error *error)
{
    struct arena *arena = package->arena;
    const struct build *build = package->source->build;
    struct file_scan scan = {
        .package = package,
        .self.rpm_name = package->source->name,
        .loader = loader_new(arena, root->folder, build_installed_mounts(arena, build)),
    };
    PUSH(arena, scan.self.host_paths, build->tree);
    if (!index_providers(&scan, error))
        return false;
    FOR_EACH (each, package->files) {
        const struct package_file *file = *each;
        if (file->type != FILE_REGULAR || !file->host_path)
            continue;
        AUTO_ARENA struct arena *scratch = arena_new();
        const struct elf_file *elf = elf_file_read(scratch, file->host_path);
        if (elf && !relate_elf_file(&scan, file, elf, error))
            return false;
        if (!elf)
            relate_script(&scan, file);
        if (!elf && package->source->rules.layout.implicit &&
            !usr_provide_text(package, file, error))
            return false;
    }
    return true;
}
