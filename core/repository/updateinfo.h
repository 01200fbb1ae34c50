// updateinfo.xml, which tells dnf which release fixes each advisory. The record alone decides it.
#pragma once

#include "repository/record.h"

// The oldest release in the index that is newer than every affected one. NULL if the current
// release is affected, or if no release ever was.
const struct record_entry *updateinfo_fixing_release(const struct record *record,
                                                     const struct package_advisory *advisory);
// NULL if no release in the index fixes an advisory.
const char *updateinfo_text(struct arena *arena, const struct record *record);
bool updateinfo_differs(const struct record *one, const struct record *other);
// Adds the record's updateinfo to the index that createrepo_c has just written in `repodata`.
bool updateinfo_add_to_index(struct arena *arena, const struct record *record, const char *repodata,
                             struct error *error);
