// The relations that follow from a build's files: the libraries and interpreters that they need,
// and the libraries that they provide. rpm's own dependency generators are not used.
#pragma once

#include "package/package.h"

// The words of a script's "#!" line; none for any other file.
strings interpreter_words(struct arena *arena, const char *host_path);
bool file_relations_add(struct package *package, const struct build_root *root,
                        struct error *error);
