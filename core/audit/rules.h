// The rules are all that an audit receives, apart from the build itself. The checks read no recipe
// and no request. So the audit's key, which is the hash of the rules, covers every input of a
// check.
#pragma once

#include "model/plan.h"

// Each comment says which fields of a rule the kind uses.
enum audit_rule_kind {
    RULE_WAIVER,        // waives findings of kind `name` in `files`, about `names`
    RULE_PLUGINS,       // `files` are loaded by the programs or libraries in `names`
    RULE_OPTIONAL,      // a node need not install or load `files`
    RULE_DLOPEN,        // `files` open the file `text`, which belongs to the node `name`
    RULE_FEATURE,       // feature `name` is `on` or not; `files` and the script `text` prove it
    RULE_SMOKE_TEST,    // the script `text` must succeed
    RULE_EXCLUSION,     // `without` has `name`, which rules out the sonames in `names`
    RULE_DRIVERS,       // the sonames in `names` come with a device driver
    RULE_SYSTEM,        // the sonames in `names` may come from the build root
    RULE_LIBRARIES,     // the package may link to the nodes in `names`
    RULE_DEPENDENCIES,  // the package depends directly on the nodes in `names`
    RULE_RUN_TIME_COPY, // nodes have the version or build `text` of the node `name`
    RULE_CPU,           // every file must run on the x86-64 CPU `name`
    RULE_COMPILER, // a compiler has the prefix `name`; if `on`, it built the package, and has its
                   // run-time libraries in the folders `names`
    AUDIT_RULE_KINDS,
};

// A declaration whose `when` does not fit the node makes no rule. Files and sonames are patterns.
struct audit_rule {
    const char *name, *text;
    strings files, names;
    bool on;
    struct origin origin; // only for messages, and so not in the key
};
typedef VECTOR(struct audit_rule) audit_rule_list;

struct audit_rules {
    audit_rule_list of[AUDIT_RULE_KINDS];
};

struct audit_rules audit_rules_gather(struct arena *arena, const struct plan *plan,
                                      const struct node *node);
const char *audit_rules_hash(struct arena *arena, const struct audit_rules *rules);
// Whether any rule of a kind has a pattern in `names` that matches.
bool audit_rules_match(const struct audit_rules *rules, enum audit_rule_kind kind,
                       const char *name);
// Whether any rule of a kind has exactly this id in `names`.
bool audit_rules_have_node(const struct audit_rules *rules, enum audit_rule_kind kind,
                           const char *id);
