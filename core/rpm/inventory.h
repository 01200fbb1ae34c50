// An inventory lists what is installed on a node. One shell command prints it there.
#pragma once

#include "util/text.h"

struct listed_file {
    const char *path;
    unsigned mode; // type and permissions, as in st_mode
    // The digest of a file's content, or a hash of a link's target. An inventory has "" for a link.
    const char *digest;
    bool ghost;             // the package owns the path, and installs nothing there
    const char *attributes; // from listed_attributes; NULL unless they were read
};

// A package, as an inventory or an RPM's header describes it. Relations are spelled as rpm spells
// them, and leave out rpmlib().
struct listed_package {
    const char *name, *evr, *arch;
    strings provides, requires, conflicts, obsoletes;
    strings recommends, suggests;     // an inventory has none
    VECTOR(struct listed_file) files; // an inventory has no folders
};
typedef VECTOR(struct listed_package) inventory;

// What `dnf module enable` or `disable` has recorded on a node about one module.
struct module_state {
    const char *name, *stream;
    bool enabled, disabled;
};
typedef VECTOR(struct module_state) module_states;

const char *inventory_command(void);
// Errors are ERROR_INPUT, and give the file and line.
bool inventory_read(struct arena *arena, const char *path, inventory *packages,
                    struct error *error);
bool inventory_read_with_modules(struct arena *arena, const char *path, inventory *packages,
                                 module_states *modules, struct error *error);

// The parts of an RPM's [EPOCH:]VERSION[-RELEASE].
int evr_epoch(const char *evr);
const char *evr_version(struct arena *arena, const char *evr);
