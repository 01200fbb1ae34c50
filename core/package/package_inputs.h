// What packaging receives for one source package. All of it is known before anything is built.
// Packaging takes its decisions from these structs alone, and the package's key is their hash.
#pragma once

#include "model/changelog.h"
#include "model/plan.h"
#include "network/network.h"
#include "package/relation.h"

// A dependency at run time that has an RPM.
struct requirement {
    const struct edge *edge;
    version_range range;
    strings features; // that the provider must have
};

// A dependency, direct or not, whose libraries the build may link to or open.
struct library_provider {
    const char *rpm_name; // NULL for an external that no RPM supplies
    bool external;
    const char *pkgconfig; // its folder of pkg-config files, if a module must name that
    strings host_paths;    // its files and folders; the build's key stands for them
};

// What a package needs of its compiler. Zeros for a C package that the build root's gcc builds.
struct compiler_rules {
    const char *prefix;      // NULL for a compiler from the build root
    const char *runtime_rpm; // NULL if no package is required for the libraries in the prefix
    relation_list programs;  // the packages that a user needs to run the compiler
    bool has_wrappers;       // the -devel package needs `programs` even without Fortran modules
};

// A user or group, other than root, that a `file` names.
struct file_owner {
    const char *name;
    bool is_user;               // a user comes with a group of the same name
    int uid;                    // 0 lets each node choose
    const char *comment, *home; // `home` may be NULL
};

// How to package what a build installed.
struct build_rules {
    const char *recipe_name;
    struct layout layout;
    const char *libdir;
    strings drivers;        // patterns for the sonames that no RPM may require
    strings opened;         // file names that its dependents open
    strings stack_prefixes; // its own and its dependencies', but never /usr
    VECTOR(struct library_provider) libraries;
    struct compiler_rules compiler;
    VECTOR(struct subpackage_rule) subpackages; // those that apply
    VECTOR(struct system_file) system_files;    // those that apply, with placeholders filled in
    VECTOR(struct file_rule) file_rules;        // those that apply
    VECTOR(struct file_owner) owners;
    bool noarch;
    strings obsolete_if_absent; // suffixes of subpackages
    struct module module;
    const char *module_compiler; // the compiler that its modulefile names, or NULL
    bool replaces_system;        // as in struct node
    int uid;                     // these four are the variant's `package` fields
    bool restart;
    strings provides, obsoletes;
    strings declared_subpackages; // the recipe's suffixes, if there are `obsoletes`
    strings retired_subpackages;  // the recipe's retired suffixes, if there are `provides`
    // Only the source RPM uses the rest.
    const char *archive_name; // NULL if the source is a folder or a commit
    relation_list build_requires;
    strings external_needs; // "NAME VERSION" of each external that it is built against
};

struct compiler_modulefile {
    const char *path, *text;
};

enum source_package_kind { PACKAGE_BUILD, PACKAGE_NETWORK_CONFIG, PACKAGE_MODULES, PACKAGE_META };

struct source_package {
    enum source_package_kind kind;
    const char *name, *version;
    const char *summary, *description, *license, *homepage; // all but `summary` may be NULL
    const char *vendor;                                     // or NULL
    const char *dist, *arch;
    long long date;
    int epoch;
    strings features; // those that are on
    VECTOR(struct requirement) requirements;
    strings provides, requires; // more capabilities of its main package
    relation_list conflicts;

    const struct build *build;   // PACKAGE_BUILD
    struct build_rules rules;    // PACKAGE_BUILD
    network_file_list settings;  // PACKAGE_NETWORK_CONFIG ships these, and a build leaves them out
    node_list members;           // PACKAGE_META: the variant's `stack`
    relation_list member_ranges; // PACKAGE_META: what it requires of each member
    bool has_modules;            // PACKAGE_META: it has the login scripts for the usual folder
    const char *module_root;     // PACKAGE_MODULES
    VECTOR(struct compiler_modulefile) compiler_modules; // PACKAGE_MODULES
    // PACKAGE_NETWORK_CONFIG: the builds that may have installed a file where `settings` go
    VECTOR(const struct build *) settings_builds;

    const char *inputs; // the fields above as canonical JSON, without the host's paths
    const char *key;    // 8 digits of the hash of `inputs`

    // The release is no part of the key. Publishing sets the last three fields.
    int release_min;
    int number;                    // the N of its release
    strings published_subpackages; // RPM names of earlier releases; those now absent are obsoleted
    changelog_entries changelog;   // empty for a release that hpcbuild 0.1.0 or 0.2.0 numbered
};
typedef VECTOR(struct source_package *) source_package_list;

// Sets `inputs` and `key`. `tools` names the versions of the programs that write the RPMs.
void source_package_set_key(struct arena *arena, struct source_package *source_package,
                            strings tools);
// N.hKEY.DIST
const char *source_package_release(struct arena *arena, const struct source_package *source_package,
                                   const struct target *target);
