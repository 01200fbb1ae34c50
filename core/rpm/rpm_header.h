// Reads what an RPM file says about itself, through libsolv. No signature or digest is checked.
#pragma once

#include "rpm/inventory.h"

bool rpm_header_read(struct arena *arena, const char *path, struct listed_package *package,
                     struct error *error);
// Adds a package for each path, in the same order.
// As in "root:munge %config(noreplace)".
const char *listed_attributes(struct arena *arena, const char *owner, const char *group,
                              bool config, bool noreplace);
// Adds the `attributes` of each file to what rpm_header_read gave. libsolv does not show them, so
// this asks rpm. It does nothing on a host without rpm.
bool rpm_header_read_attributes(struct arena *arena, const char *path,
                                struct listed_package *package, struct error *error);
bool rpm_headers_read(struct arena *arena, strings paths, inventory *packages, struct error *error);
