// Extracting an archive with libarchive, so that nothing lands outside its folder.
#pragma once

#include "util/error.h"

// A tar or zip file, compressed in any way. `folder` is made. Files keep their times.
bool extract_archive(const char *path, const char *folder, struct error *error);
