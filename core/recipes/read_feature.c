#include "recipes/read.h"

static void fill_feature(const struct declaration *it, struct feature *feature)
{
    strings on = field_texts(it, "on"), off = field_texts(it, "off"),
            proof = field_texts(it, "proof");
    feature->origin = it->origin;
    feature->on = on.count ? on : feature->on;
    feature->off = off.count ? off : feature->off;
    if (field_text(it, "about"))
        feature->about = field_text(it, "about");
    if (field_true(it, "default") || field_false(it, "default"))
        feature->default_on = field_true(it, "default");
    if (proof.count || field_text(it, "proof_command")) {
        feature->proof = proof;
        feature->proof_command = field_text(it, "proof_command");
    }
}

// It keeps what it does not mention, or a new default would cost the feature its flags and proof.
static void amend_feature(const struct declaration *it, struct recipe *recipe,
                          const struct feature *amendment)
{
    struct feature limited = *amendment;
    FOR_EACH (earlier, recipe->features) {
        if (!text_equal(earlier->name, amendment->name))
            continue;
        if (!field_text(it, "when"))
            fill_feature(it, earlier);
        else if (range_intersect(it->arena, earlier->when.range, amendment->when.range).count)
            limited = *earlier;
    }
    limited.when = amendment->when;
    fill_feature(it, &limited);
    if (field_text(it, "when"))
        PUSH(it->arena, recipe->features, limited);
}

bool read_feature(struct declaration *it, struct recipe *recipe)
{
    struct feature feature = {.name = it->subject};
    if (!declared_name(it, feature.name) || !read_when(it, recipe, &feature.when))
        return false;
    if (feature.when.features.count)
        return REFUSE(it,
                      "a feature's `when` picks releases; to tie features together, write: depends "
                      "\"%s +OTHER\" { when = \"+%s\" }",
                      recipe->name, feature.name);
    FOR_EACH (earlier, recipe->features) {
        if (text_equal(earlier->name, feature.name) &&
            !text_equal(earlier->origin.file, it->origin.file)) {
            amend_feature(it, recipe, &feature);
            return true;
        }
    }
    fill_feature(it, &feature);
    PUSH(it->arena, recipe->features, feature);
    return true;
}
