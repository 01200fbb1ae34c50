// What changes between two states of a repository, as data. A state is a list of releases, which
// may come from a record or from new_release_foresee. Their details must be loaded.
#pragma once

#include "diff/reasons.h"

enum change_kind { CHANGE_ADDED, CHANGE_REMOVED, CHANGE_REBUILT, CHANGE_REPACKAGED };

// Each list is sorted.
struct list_change {
    strings added, removed, changed;
};

// One source package.
struct package_change {
    const char *name;
    enum change_kind kind;
    const struct record_entry *from, *to; // `from` is NULL if it is added, and `to` if removed
    change_reasons reasons;
    // Set by changes_add_contents. A relation reads "RPM Requires: NAME".
    bool has_contents;
    struct list_change rpms, files, relations;
};
typedef VECTOR(struct package_change) package_changes;

// Sorted by name. A package whose release is the same in both states is left out.
package_changes changes_between(struct arena *arena, entry_list before, entry_list after);
// Compares the RPMs' files and relations too, which only built releases have.
void changes_add_contents(struct arena *arena, package_changes changes);
const char *change_kind_name(enum change_kind kind);
