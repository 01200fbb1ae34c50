#include "model/recipe.h"

#include "model/version.h"

const struct feature *recipe_feature(const struct recipe *recipe, const char *name,
                                     const char *version, const struct target *target)
{
    const struct feature *found = NULL;
    FOR_EACH (feature, recipe->features)
        if (text_equal(feature->name, name) && range_contains(feature->when.range, version) &&
            spec_fits_target(&feature->when, target))
            found = feature;
    return found;
}

strings recipe_feature_names(struct arena *arena, const struct recipe *recipe)
{
    strings names = {0};
    FOR_EACH (feature, recipe->features)
        strings_add_once(arena, &names, feature->name);
    strings_sort(&names);
    return names;
}

const struct release *recipe_release(const struct recipe *recipe, const char *version)
{
    FOR_EACH (release, recipe->releases)
        if (version_compare(release->version, version) == 0)
            return release;
    return NULL;
}

bool recipe_has_release_in(const struct recipe *recipe, version_range range)
{
    FOR_EACH (release, recipe->releases)
        if (range_contains(range, release->version))
            return true;
    return false;
}

const char *edge_kind_name(enum edge_kind kind)
{
    static const char *const names[] = {"link", "dlopen", "run", "build"};
    return names[kind];
}

bool recipe_check_features(const struct recipe *recipe, const struct spec *spec,
                           struct origin origin, struct error *error)
{
    FOR_EACH (wanted, spec->features) {
        bool declared = false;
        FOR_EACH (feature, recipe->features)
            declared = declared || text_equal(feature->name, wanted->name);
        if (declared)
            continue;
        AUTO_ARENA struct arena *arena = arena_new();
        strings names = recipe_feature_names(arena, recipe);
        const char *hint = text_did_you_mean(arena, wanted->name, names);
        if (!*hint)
            hint = names.count ? text_format(arena, "; it has %s", strings_join(arena, names, ", "))
                               : "; it has none";
        return origin_error(error, origin, "%s has no feature '%s'%s", recipe->name, wanted->name,
                            hint);
    }
    return true;
}
