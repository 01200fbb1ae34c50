// A package as data: its subpackages, with their files, relations and scripts.
// describe.h fills it in, and rpm/ renders it.
#pragma once

#include "package/package_inputs.h"
#include "util/map.h"

#include <sys/types.h>

#define SUFFIX_DEVEL "devel"
#define SUFFIX_DEBUG "debuginfo"
#define SUFFIX_SYSTEM "system"

// gdb looks for the debug information of /PATH below this folder.
#define DEBUG_FOLDER "/usr/lib/debug"

enum file_type { FILE_REGULAR, FILE_FOLDER, FILE_LINK };

enum file_flag {
    FILE_CONFIG = 1,   // an upgrade keeps the node's edits
    FILE_GHOST = 2,    // the package owns the name, but never writes the file
    FILE_LICENSE = 4,  // installed even where documentation is not
    FILE_REPLACED = 8, // with FILE_CONFIG: an upgrade sets the node's edits aside as .rpmsave
};

// Where a file's content comes from.
enum file_content {
    CONTENT_BUILT,      // the build installed it at this path
    CONTENT_GENERATED,  // `text`, or `target` for a link, or an empty folder
    CONTENT_COPY,       // the file at `source`, followed by `text` if there is any
    CONTENT_HARD_LINK,  // it is another name of the file at `source`
    CONTENT_DEBUG_INFO, // it is split off the ELF file at `source`
};

struct package_file {
    const char *path; // absolute, as on a node
    enum file_type type;
    mode_t mode;
    const char *owner, *group;
    unsigned flags;     // of enum file_flag
    const char *target; // of a symbolic link
    enum file_content content;
    const char *source, *text;
    const char *host_path;       // where the store has what was built, or NULL
    const char *recipe_path;     // of what was built: as the recipe's patterns name it
    const char *privileged_mode; // the build made it setuid or setgid, and no `file` gives a mode
    bool declared;               // a `file` gives its owner, group or mode
    bool owned;                  // a folder that is listed even where the package lists no others
    struct subpackage *subpackage;
};
typedef VECTOR(struct package_file *) file_list;

enum script_phase {
    BEFORE_TRANSACTION,
    BEFORE_INSTALL,
    AFTER_INSTALL,
    BEFORE_ERASE,
    AFTER_ERASE,
    AFTER_TRANSACTION
};

struct script {
    enum script_phase phase;
    const char *lua;   // hpcbuild's own steps, or NULL
    const char *shell; // the recipe's scriptlet, which runs after them; or NULL
};

// One binary RPM.
struct subpackage {
    const char *name, *summary;
    const char *suffix;                 // NULL for the main one
    const struct subpackage_rule *rule; // NULL unless the recipe declares it
    file_list files;                    // sorted by path; a folder may be in several subpackages
    relation_list relations[RELATION_KINDS];
    VECTOR(struct script) scripts; // at most one for each phase

    bool made;      // it holds more than folders, or is made even if empty
    bool exclusive; // it has system files, so only one variant on a node can install it
    bool noarch;
    bool has_owners;     // some of its files belong to other users or groups than root
    bool needs_vendor;   // it links to a driver, or requires an external
    strings linked;      // the RPM names of the packages whose libraries it links to
    strings before_post; // the required RPMs that must be unpacked before its "post" runs
    strings units;       // names of systemd units
    strings accounts;    // lines for sysusers.d
    VECTOR(const struct system_file *) folders; // that it creates on a node
};

struct package {
    struct arena *arena;
    const struct source_package *source;
    const char *release;                     // N.hKEY.DIST
    const char *version;                     // [EPOCH:]VERSION
    const char *full_version;                // [EPOCH:]VERSION-RELEASE
    long long file_time;                     // the modification time of every file
    VECTOR(struct subpackage *) subpackages; // the main one first
    file_list files;                         // of all subpackages, in the order of their making
    struct map files_by_path;
    strings search_paths;  // NAME=FOLDER, for each folder of Python or Perl modules
    file_list omitted;     // by a `file` of the recipe
    strings left_out;      // paths that the build installed, and that no subpackage has
    strings stack_sonames; // needed libraries that come from the stack or from a driver
    strings foreign_files; // ELF files for another kind of machine
    strings dropped;       // those of `published_subpackages` that this build lacks
};

const char *script_phase_name(enum script_phase phase); // as in a spec file, such as "post"

struct subpackage *package_main(const struct package *package);
// A NULL `suffix` is the main one. package_find gives NULL if there is none, and package_get adds
// it.
struct subpackage *package_find(const struct package *package, const char *suffix);
struct subpackage *package_get(struct package *package, const char *suffix);

// Whether a recipe's pattern names the file, or with `or_above` a folder that the file is in.
bool package_file_matches(const struct package_file *file, const char *pattern, bool or_above);

// Replaces any earlier file at that path. The owner and group are root unless `file` names others.
struct package_file *package_add_file(struct package *package, struct subpackage *subpackage,
                                      struct package_file file);
struct package_file *package_add_text(struct package *package, struct subpackage *subpackage,
                                      const char *path, const char *text);
void package_relate(struct package *package, struct subpackage *subpackage, enum relation_kind kind,
                    struct relation relation);

// On a node that has this capability, the named package requires what it recommends.
const char *whole_capability(struct arena *arena, const char *rpm_name);
