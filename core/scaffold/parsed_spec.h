// A spec file that rpm has expanded, split into its packages and sections.
#pragma once

#include "util/text.h"

struct spec_tag {
    const char *name;      // in lower case, as in "requires" or "source1"
    const char *qualifier; // "pre" in Requires(pre); or NULL
    const char *value, *line;
};

struct spec_section {
    const char *name; // as in "files"
    const char *line; // its first line, which has the name
    const char *body;
    strings options; // what the first line has besides the name and the package
};

struct spec_package {
    const char *name;   // the RPM's
    const char *suffix; // its name as a `subpackage`; NULL for the main package
    VECTOR(struct spec_tag) tags;
    VECTOR(struct spec_section) sections; // the main package also has %build and the like
};

struct parsed_spec {
    VECTOR(struct spec_package) packages; // the main package comes first
};

struct parsed_spec parsed_spec_read(struct arena *arena, const char *expanded);
const char *spec_tag_value(const struct spec_package *package, const char *name); // or NULL
// The bodies of the package's sections of that name, joined. NULL if it has none.
const char *spec_section_body(struct arena *arena, const struct spec_package *package,
                              const char *name);
// The package of that RPM name, or NULL.
const struct spec_package *spec_package_named(const struct parsed_spec *spec, const char *name);
// rpm makes only the packages that have a %files section.
bool spec_package_is_made(const struct spec_package *package);

// Splits shell text into commands. A line that ends in \, || or && goes on in the next line.
strings shell_commands(struct arena *arena, const char *script);
// Splits a command into words, and removes their quotes. Nothing is expanded.
strings shell_words(struct arena *arena, const char *command);
