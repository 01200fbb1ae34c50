// A spec, `name[:slot] [range] [+feature] [-feature] [%compiler]`, and a `when`, which is a spec
// without a name.
#pragma once

#include "model/compiler.h"
#include "model/range.h"
#include "model/target.h"

struct setting {
    const char *name;
    bool on;
};
typedef VECTOR(struct setting) settings;

// A recipe's `%FAMILY RANGE`, which tests the compiler of the recipe's own node.
struct compiler_test {
    enum compiler_family family;
    version_range range;
    const char *range_text; // "" if there is no range
};

struct spec {
    const char *name; // NULL in a `when`
    // In a request: the series after ':', and the declared compiler after '%'. Either may be NULL.
    const char *slot, *compiler;
    version_range range;
    const char *range_text; // as written, tidied; "" if there is none
    settings features;
    // What a `when` demands of the target, or NULL. `os` is a family such as "el", or a release
    // such as "el9".
    const char *arch, *os;
    const struct compiler_test *compiler_test; // or NULL
};

// Errors are ERROR_INPUT and quote the text; the caller adds the place.
bool spec_parse(struct arena *arena, const char *text, struct spec *out, struct error *error);
bool when_parse(struct arena *arena, const char *text, struct spec *out, struct error *error);
// Reads a package's name or a node's id, such as "app:5%intel", with no range and no features.
bool id_parse(struct arena *arena, const char *text, struct spec *out, struct error *error);
// A spec that any version and features fit. With a NULL name, it is the `when` that always holds.
struct spec spec_any(const char *name);

const char *spec_text(struct arena *arena, const struct spec *spec);
// The name, slot and compiler alone, spelled as a node's id is.
const char *spec_id(struct arena *arena, const struct spec *spec);
bool spec_is_bare(const struct spec *spec); // the spec has neither a slot nor a compiler
// Whether the specs have the same name, slot and compiler.
bool spec_same_id(const struct spec *left, const struct spec *right);
// COMPILER_FITS if the spec does not test the compiler.
enum compiler_fit spec_compiler_fit(const struct spec *spec, const struct compiler *compiler);
bool spec_fits_target(const struct spec *spec, const struct target *target);
// A feature that `features` lacks counts as off.
bool spec_fits_features(const struct spec *spec, settings features);

const struct setting *settings_find(settings list, const char *name);
bool settings_on(settings list, const char *name);

// Checks the name of a package, feature or variant: a letter, then letters, digits, '_' and '-'.
bool name_is_valid(const char *name);
void spec_drop_feature(struct arena *arena, struct spec *spec, const char *name);
