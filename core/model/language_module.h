// Tells from a file's path whether the file is part of a Python or Perl module.
#pragma once

#include "util/text.h"

enum language { LANGUAGE_NONE, LANGUAGE_PYTHON, LANGUAGE_PERL };

struct language_module {
    enum language language;
    const char *folder;  // what the interpreter's search path must have; relative to the prefix
    const char *version; // of Python, as in "3.9"; NULL if the path does not tell
};

// `path` is relative to the prefix.
struct language_module language_module_of(struct arena *arena, const char *path);
// The programs that may load the module, the usual one first. Each is relative to its own prefix.
strings language_module_interpreters(struct arena *arena, const struct language_module *module);
// As in "PYTHONPATH=PREFIX/lib/python3.9/site-packages".
const char *language_module_search_path(struct arena *arena, const struct language_module *module,
                                        const char *prefix);
