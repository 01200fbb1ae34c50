// Finds a file's libraries as ld.so would in a sandbox, with an empty LD_LIBRARY_PATH. Nothing is
// run. Paths are the sandbox's.
#pragma once

#include "elf/elf_file.h"
#include "elf/view.h"

// Reads each file once, however many closures it is in.
struct loader {
    struct arena *arena;
    struct view view;
    strings system_folders; // those of ld.so.conf, then the built-in ones
    struct map files;
};

// A file in a closure.
struct loaded {
    const char *path; // as it was found, which is what $ORIGIN comes from
    const struct view_file *file;
    const struct elf_file *elf;
    const struct loaded *parent; // what first needed it; NULL for a file that was opened by path
};

// One NEEDED entry of one file.
struct library_link {
    const struct loaded *from;
    const char *name;
    const struct loaded *to; // NULL if it is not found
    // Another file that `from` would have got, had `to` not been loaded under that name first.
    const struct view_file *shadowed;
};

// What one process has loaded. A zeroed one is empty.
struct closure {
    VECTOR(const struct loaded *) files; // breadth-first
    VECTOR(struct library_link) links;
};

struct loader *loader_new(struct arena *arena, const char *root, mount_list mounts);

// Adds a file and all that it needs. NULL if the path holds no dynamic ELF file.
const struct loaded *loader_load(struct arena *arena, struct loader *loader,
                                 struct closure *closure, const char *path);
// The path that NEEDED or dlopen(name) in `from` leads to, if nothing of that name is loaded yet;
// NULL if there is none. With no `from`, only the system's folders are searched.
const char *loader_search(struct arena *arena, struct loader *loader, const struct loaded *from,
                          const char *name);
// An entry of the file's RUNPATH or RPATH, with $ORIGIN filled in.
const char *loaded_expand(struct arena *arena, const struct loaded *file, const char *folder);

// The first file that defines the symbol, or NULL. A NULL `version` takes any.
const struct loaded *closure_definer(const struct closure *closure, const char *name,
                                     const char *version);
// The file's strong references that nothing in the closure defines.
elf_symbols closure_unresolved(struct arena *arena, const struct closure *closure,
                               const struct loaded *file);
// The symbol versions that `from` needs of `to`, and that `to` lacks.
strings link_missing_versions(struct arena *arena, const struct library_link *link);
// "a.so -> libb.so.1 -> libc.so.2": how the file came to be loaded.
const char *loaded_chain(struct arena *arena, const struct loaded *file);
