// The package under audit as it would be installed: its files, and the packages around it.
#pragma once

#include "audit/rules.h"
#include "elf/loader.h"
#include "sandbox/merged_usr.h"

// The package under audit, or a package that its build could see.
struct visible_package {
    const struct node *node;
    bool linkable;       // "link" or "dlopen" edges lead to this package
    strings places;      // for an external: its files and folders, as the sandbox shows them
    const char *on_host; // for a built package: where its prefix is in the store
};

// A file or link of the package under audit.
struct own_file {
    const char *path; // relative to the prefix
    strings names;    // `path`, then the links that lead to the file, as recipes write them
    bool regular;
    const struct loaded *loaded; // NULL unless the file is a dynamic ELF file
    struct closure closure;      // the libraries that are loaded with the file
};

struct installation {
    struct arena *arena;
    const struct plan *plan;
    const struct build *build;
    const struct node *node;
    const struct audit_rules *rules;
    struct loader *loader;
    struct merged_usr *merged_usr;           // for all the commands that the audit runs
    VECTOR(struct visible_package) packages; // the package under audit comes first
    VECTOR(struct own_file) files;
    struct map suppliers; // from a library_stem to the package whose library folder has it
    struct map owners;    // the answers that installation_owner has given
};

bool installation_read(struct arena *arena, const struct plan *plan, const struct build *build,
                       const struct audit_rules *rules, struct installation *installation,
                       struct error *error);

// The package that a file belongs to; NULL for a file of the build root.
const struct visible_package *installation_owner(struct installation *installation,
                                                 const struct view_file *file);
// Whether this audit should report a fault in the NEEDED entry `link`. The answer is false if the
// entry is reached through another file that hpcbuild built. That file is checked, and can be
// waived, by itself.
bool installation_is_responsible(struct installation *installation,
                                 const struct library_link *link);
bool installation_is_driver(const struct installation *installation, const char *soname);
// The full path in the sandbox of a file of the prefix.
const char *installation_path(const struct installation *installation, const char *relative);

bool own_file_matches(const struct own_file *file, strings patterns);
// "NAME VERSION"
const char *visible_package_text(struct arena *arena, const struct visible_package *package);
