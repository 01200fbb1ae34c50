// Replaces several files of a folder at one instant, as an index and its signature need.
//
// Each file first becomes a symbolic link to a copy of itself, by way of one shared link. A rename
// of that link then switches them all, and the links become plain files again. Unlike an exchange
// of two folders, this works on NFS and Lustre too.
#pragma once

#include "util/text.h"

// Moves `prepared`/PLACE to `folder`/PLACE for each place. No two places have the same last part.
// On a file system that has no symbolic links, the files are replaced one by one, in their order.
bool joint_replace(const char *folder, const char *prepared, strings places, struct error *error);
// Whether a killed run has left links. They lead to the old files, or all to the new ones.
bool joint_replace_is_unfinished(const char *folder);
// Turns such links into plain files.
bool joint_replace_finish(const char *folder, strings places, struct error *error);
