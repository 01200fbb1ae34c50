#include "recipes/read.h"

static bool has_list(const struct declaration *declaration, const char *field)
{
    return field_nested(declaration, field, 0, &(struct declaration){0});
}

static void fill_feature(const struct declaration *declaration, int layer, struct feature *feature)
{
    feature->origin = declaration->origin;
    if (has_list(declaration, "on")) {
        feature->on = field_texts(declaration, "on");
        feature->on_layer = layer;
    }
    if (has_list(declaration, "off")) {
        feature->off = field_texts(declaration, "off");
        feature->off_layer = layer;
    }
    if (field_text(declaration, "about"))
        feature->about = field_text(declaration, "about");
    if (field_true(declaration, "default") || field_false(declaration, "default"))
        feature->default_on = field_true(declaration, "default");
    if (has_list(declaration, "proof") || field_text(declaration, "proof_command")) {
        feature->proof = field_texts(declaration, "proof");
        feature->proof_command = field_text(declaration, "proof_command");
    }
}

// Narrows `when` to the releases that `other` also matches. Returns false if none is left.
static bool narrow(struct arena *arena, struct spec *when, const struct spec *other)
{
    when->range = range_intersect(arena, when->range, other->range);
    when->range_text = range_is_any(when->range) ? "" : range_text(arena, when->range);
    when->os = other->os ? other->os : when->os;
    when->arch = other->arch ? other->arch : when->arch;
    return when->range.count;
}

// An amendment changes only the fields that it gives. Otherwise a new default would remove the
// feature's switches and proof.
static void amend_feature(const struct declaration *declaration, struct recipe *recipe,
                          struct feature fresh)
{
    size_t count = recipe->features.count;
    bool limited = field_text(declaration, "when");
    fresh.amended = true;
    // This declaration applies to the releases that lacked the feature. For the other releases, the
    // loop below adds later declarations, which override this one.
    if (limited)
        PUSH(declaration->arena, recipe->features, fresh);
    for (size_t i = 0; i < count; i++) {
        struct feature feature = recipe->features.items[i];
        if (!text_equal(feature.name, fresh.name))
            continue;
        fill_feature(declaration, recipe->layer, &feature);
        feature.amended = true;
        if (!limited)
            recipe->features.items[i] = feature;
        else if (narrow(declaration->arena, &feature.when, &fresh.when))
            PUSH(declaration->arena, recipe->features, feature);
    }
}

bool read_feature(struct declaration *declaration, struct recipe *recipe)
{
    struct feature feature = {.name = declaration->subject};
    if (!declared_name(declaration, feature.name) || !read_when(declaration, recipe, &feature.when))
        return false;
    if (feature.when.features.count)
        return REFUSE(declaration,
                      "a feature's `when` picks releases; to tie features together, write: depends "
                      "\"%s +OTHER\" { when = \"+%s\" }",
                      recipe->name, feature.name);
    if (feature.when.compiler_test)
        return REFUSE(declaration,
                      "a feature's `when` picks releases; to rule out a compiler, write: conflicts "
                      "\"%%FAMILY\" { when = \"+%s\" }",
                      feature.name);
    fill_feature(declaration, recipe->layer, &feature);
    FOR_EACH (earlier, recipe->features) {
        if (text_equal(earlier->name, feature.name) &&
            (earlier->amended || !text_equal(earlier->origin.file, declaration->origin.file))) {
            amend_feature(declaration, recipe, feature);
            return true;
        }
    }
    PUSH(declaration->arena, recipe->features, feature);
    return true;
}
