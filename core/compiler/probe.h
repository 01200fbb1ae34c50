// Asks a compiler for its family and version.
#pragma once

#include "model/compiler.h"
#include "model/root.h"

// Runs each of the compiler's programs with --version, in a sandbox, since a variant may come from
// anywhere. Sets `probed`, the families and the version; or else sets `probe_failure`. Call
// compiler_locate first.
void compiler_probe(struct arena *arena, const struct build_root *root, bool isolated,
                    struct compiler *compiler);

// What a program's answer to --version tells.
struct compiler_banner {
    enum compiler_family family;
    const char *version; // NULL if the text has none
};
struct compiler_banner compiler_banner_read(struct arena *arena, const char *text);
