// A recipe as plain data. File patterns work as in path_matches, and start at the package's prefix.
// An absent text is NULL, and an absent `when` always holds.
#pragma once

#include "model/network.h"
#include "model/source.h"

struct release {
    const char *version;
    VECTOR(struct source) sources; // upstream's first, then the fallbacks
    long long source_date;         // SOURCE_DATE_EPOCH
    const char *advisory;
    bool built; // the release is known to build, not merely to resolve
    struct origin origin;
};

// A recipe's `upstream`: where new releases appear. model/version_pattern.h reads `tag` and `url`.
struct upstream {
    const char *git; // the repository that has the tags
    const char *tag;
    const char *url; // of a release's archive; NULL if a release is its tag's commit
};

// A recipe's `source`: more code or a single file, which is put into the release's source.
struct second_source {
    const char *name;
    struct source source;
    const char *place; // its path in the release's source
    bool is_copied;    // it is one file that is not unpacked
    struct spec when;
    struct origin origin;
};

// A feature may be declared several times; the last declaration that fits a release counts.
struct feature {
    const char *name, *about;
    struct spec when; // picks releases, and may not test features
    bool default_on;
    strings on, off;           // switches for configure
    int on_layer, off_layer;   // see recipe.layer
    strings proof;             // patterns that match files exactly if the feature is on
    const char *proof_command; // shell text that succeeds exactly if the feature is on
    bool amended;
    struct origin origin;
};

// Which part of the version changes when the ABI breaks, and when it grows: 1 is major, 2 minor and
// 3 patch. 0 means that the recipe does not say.
struct abi {
    int breaks, grows;
    struct spec when;
    struct origin origin;
};

enum edge_kind { EDGE_LINK, EDGE_DLOPEN, EDGE_RUN, EDGE_BUILD };

// A `depends` or a `conflicts`. A rule that names its own package relates two features, and makes
// no edge. A conflict applies when its package is in the graph and fits the whole spec.
struct rule {
    struct spec spec, when;
    const char *because;
    const char *see; // where the rule is documented
    bool inferred;   // the rule was deduced, and is neither documented nor observed
    struct origin origin;
    // The rest is for `depends`.
    enum edge_kind kind;
    bool each;         // the edge goes to every slot that fits
    const char *opens; // dlopen: the file name that is opened
    strings from;      // dlopen: the files that open it
    strings symbols;   // what the dependency's libraries must define
    struct abi abi;    // a stricter ABI rule than the dependency's own
};
typedef VECTOR(struct rule) rule_list;

// A tool or library that the build root must have. The sandbox file gives its package names, unless
// the recipe does.
struct system_need {
    const char *name;
    struct spec when;
    strings debian, el, suse; // package names for each family
    strings libraries;        // patterns for the sonames that it supplies
    strings headers;
    struct origin origin;
};

struct patch {
    const char *path; // absolute
    int strip;
    strings fixes; // the names of advisories
    struct spec when;
    struct origin origin;
};

// A `configure` or a `flags`.
struct build_flags {
    strings configure;
    bool optional; // a release need not know these switches
    int layer;     // see recipe.layer
    const char *cflags, *cxxflags, *fcflags, *cppflags, *ldflags;
    const char *because;
    struct spec when;
    struct origin origin;
};

enum hardening_part { HARDEN_STACK, HARDEN_FORTIFY, HARDEN_NOW, HARDEN_PIE };

// One part of an `unharden`.
struct hardening_exception {
    enum hardening_part part;
    struct spec when;
};

struct subpackage_rule {
    const char *name, *summary, *description, *license;
    bool noarch;
    strings files;
    const char *feature; // the subpackage exists only if this feature is on
    strings needs;       // other subpackages
    enum { RECOMMEND_IF_HARMLESS, RECOMMEND_ALWAYS, RECOMMEND_NEVER } recommend;
    struct spec when;
    struct origin origin;
};

enum file_config { CONFIG_UNSAID, CONFIG_NO, CONFIG_KEEP, CONFIG_REPLACE };

// One pattern of a recipe's `file`. A later rule overrides only the fields that it gives.
struct file_rule {
    const char *pattern; // absolute, or relative to the prefix
    const char *owner, *group, *mode;
    enum file_config config;
    bool ghost, omit;
    bool folder; // the pattern names only folders, and not what is in them
    struct spec when;
    struct origin origin;
};

// The numbers are in packages' keys, so a new kind goes last.
enum system_file_kind {
    SYSTEM_FILE_ACCOUNT,
    SYSTEM_FILE_FOLDER,
    SYSTEM_FILE_CONFIG,
    SYSTEM_FILE_SERVICE,
    SYSTEM_FILE_LINKS,
    SYSTEM_FILE_REQUIRES,
    SYSTEM_FILE_MODULE,
    SYSTEM_FILE_RECOMMENDS,
    SYSTEM_FILE_CONFLICTS,
    SYSTEM_FILE_PROVIDES,
    SYSTEM_FILE_OBSOLETES,
    SYSTEM_FILE_SCRIPTLET,
};

// Something that a package puts on a node outside its prefix, or asks of the node.
struct system_file {
    enum system_file_kind kind;
    strings names;      // the word's subject; for a modulefile, its NAME=VALUE settings
    const char *place;  // the word's `home`, `from`, `into` or `family`
    strings prepends;   // a modulefile's NAME=FOLDER
    const char *script; // a scriptlet's `run`
    const char *owner, *group, *mode, *subpackage;
    struct spec when;
    struct origin origin;
};

// A recipe's `installed`: how to find a copy of the package that can serve as an external.
struct external_probe_rule {
    strings prefixes;         // patterns for where `doctor` looks
    strings headers;          // must be in the copy's include folder
    strings libraries;        // link names, as in "libx.so", required in the library folder
    strings stubs;            // link names required in the library folder's stubs/
    strings files;            // the copy's other files; may use "{lib}" and "{include}"
    const char *version_file; // in the include folder
    int version_function;     // for catalog_read_version; 0 if there is none
    const char *rpm;          // the vendor's package name; may hold {major} and {minor}
    struct origin origin;
};

struct waiver {
    const char *finding; // the kind of finding, as in "missing-symbol"
    strings files;
    strings names; // patterns for the library, symbol or folder; none means any
    const char *because;
    struct spec when;
    struct origin origin;
};

// Files that are loaded into other programs, which supply some of their symbols.
struct plugins {
    strings files, hosts;
    struct spec when;
    struct origin origin;
};

struct smoke_test {
    const char *script;
    struct spec when;
    struct origin origin;
};

// A recipe's `test`: a script that runs on the installed RPMs.
struct installed_test {
    const char *name, *script;
    strings files;             // absolute paths; the files are copied to the script's folder
    VECTOR(struct spec) needs; // the test applies only if the stack has a node for each spec
    strings system;            // system names of the tools that the script runs
    int timeout;               // in seconds
    struct spec when;
    struct origin origin;
};

enum severity { SEVERITY_LOW, SEVERITY_MODERATE, SEVERITY_IMPORTANT, SEVERITY_CRITICAL };

// A known fault of some releases. A name may be declared several times; the last declaration that
// fits a node counts.
struct advisory {
    const char *name, *about, *see;
    enum severity severity;
    bool rebuild; // what was built against such a release has the fault too
    struct spec when;
    struct origin origin;
};

// A node may move up to a release that fits `when` only from a version in `from`.
struct upgrade_rule {
    struct spec when;
    version_range from;
    const char *because;
    struct origin origin;
};

// A feature that Spack has as a variant with the values on and off.
struct spack_feature {
    const char *feature, *variant;
};

// A recipe's `spack`. All the declarations that apply to a node add up.
struct spack_rule {
    const char *name; // NULL keeps the name
    bool absent;      // `name = false`
    VECTOR(struct spack_feature) features;
    strings variants; // each is +NAME, ~NAME or NAME=VALUE
    strings provides;
    struct spec when;
};

struct condition {
    struct spec when;
    struct origin origin;
    bool beyond_releases; // the word may well be about versions that the recipe does not list
};

struct recipe {
    const char *name, *file;
    const char *summary, *description, *license, *homepage;
    VECTOR(struct release) releases; // newest first; none for a package that is always an external
    struct upstream upstream;        // zeroed if the recipe does not say
    VECTOR(struct second_source) second_sources;
    VECTOR(struct feature) features;
    rule_list depends, conflicts;
    VECTOR(struct system_need) system;
    VECTOR(struct abi) abi; // the last entry that fits a release counts
    VECTOR(struct patch) patches;
    VECTOR(struct build_flags) flags;
    VECTOR(struct hardening_exception) unhardened;
    VECTOR(struct subpackage_rule) subpackages;
    bool noarch;
    VECTOR(struct file_rule) file_rules;
    VECTOR(struct system_file) system_files;
    const struct external_probe_rule *installed;
    // Why dependents need this package built with their own compiler; NULL if they do not.
    const char *compiler_bound;
    strings drivers; // sonames that come with a device driver, and that no RPM may require
    VECTOR(struct waiver) waivers;
    VECTOR(struct plugins) plugins;
    VECTOR(struct smoke_test) smoke_tests;
    VECTOR(struct installed_test) tests;
    VECTOR(struct advisory) advisories;
    VECTOR(struct upgrade_rule) upgrades;
    VECTOR(struct network_path) network_paths;
    VECTOR(struct network_settings) network_settings;
    VECTOR(struct spack_rule) spack;
    VECTOR(struct condition) conditions; // a copy of every `when`, so that all can be checked
    int build_function;                  // for catalog_build_steps; 0 if there is none
    // The recipe's own words are layer 0, and each amendment is the next layer.
    int layer;       // the last layer that was read
    int build_layer; // the layer that defined build(b)
};

// Returns the feature's declaration for this version, or NULL if the version lacks the feature.
const struct feature *recipe_feature(const struct recipe *recipe, const char *name,
                                     const char *version, const struct target *target);
strings recipe_feature_names(struct arena *arena, const struct recipe *recipe); // sorted
const struct release *recipe_release(const struct recipe *recipe, const char *version);
bool recipe_has_release_in(const struct recipe *recipe, version_range range);
const char *edge_kind_name(enum edge_kind kind);
// Sets an ERROR_INPUT at `origin` if the spec names a feature that no release of the recipe has.
bool recipe_check_features(const struct recipe *recipe, const struct spec *spec,
                           struct origin origin, struct error *error);
