// Reads a recipe's `spack`.
#include "recipes/read.h"

#include <string.h>

static bool check_spack_name(struct declaration *declaration, const char *name)
{
    return (text_is_word(name, "_-") && *name != '-') ||
           REFUSE(declaration, "Spack's names have only letters, digits, '_' and '-', unlike '%s'",
                  name);
}

static bool is_variant_setting(struct arena *arena, const char *setting)
{
    if (*setting == '+' || *setting == '~')
        return text_is_word(setting + 1, "_-");
    const char *equals = strchr(setting, '=');
    return equals && text_is_word(text_slice(arena, setting, (size_t)(equals - setting)), "_-") &&
           *setting != '-' && text_is_word(equals + 1, "_-+.,:/");
}

static bool read_variants(struct declaration *declaration, struct spack_rule *rule)
{
    struct arena *arena = declaration->arena;
    const char *all = strings_join(arena, field_texts(declaration, "variants"), " ");
    rule->variants = text_split(arena, all, " \t\n");
    FOR_EACH (setting, rule->variants)
        if (!is_variant_setting(arena, *setting))
            return REFUSE(declaration,
                          "variants takes +NAME, ~NAME and NAME=VALUE, with spaces between them, "
                          "unlike '%s'",
                          *setting);
    return true;
}

static bool read_features(struct declaration *declaration, struct recipe *recipe,
                          struct spack_rule *rule)
{
    struct arena *arena = declaration->arena;
    strings features = field_texts(declaration, "features");
    FOR_EACH (text, features) {
        const char *equals = strchr(*text, '=');
        struct spack_feature pair = {
            .feature = text_slice(arena, *text, strcspn(*text, "=")),
            .variant = equals ? equals + 1 : *text,
        };
        // As a condition, the feature's name is checked once the whole recipe has been read.
        struct condition condition = {.origin = declaration->origin, .beyond_releases = true};
        const char *feature_on = text_format(arena, "+%s", pair.feature);
        if (!declared_name(declaration, pair.feature) ||
            !check_spack_name(declaration, pair.variant) ||
            !when_parse(arena, feature_on, &condition.when, declaration->error))
            return false;
        PUSH(arena, recipe->conditions, condition);
        PUSH(arena, rule->features, pair);
    }
    return true;
}

bool read_spack(struct declaration *declaration, struct recipe *recipe)
{
    struct spack_rule rule = {
        .name = field_text(declaration, "name"),
        .absent = field_false(declaration, "name"),
        .provides = field_texts(declaration, "provides"),
    };
    if (rule.name && !check_spack_name(declaration, rule.name))
        return false;
    FOR_EACH (name, rule.provides)
        if (!check_spack_name(declaration, *name))
            return false;
    if (!read_variants(declaration, &rule) || !read_features(declaration, recipe, &rule) ||
        !read_when(declaration, recipe, &rule.when))
        return false;
    PUSH(declaration->arena, recipe->spack, rule);
    return true;
}
