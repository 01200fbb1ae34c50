#include "pipeline/base_words.h"

// One word of a variant that changes how a package is built or shipped.
struct package_word {
    const char *word, *package;
    struct origin origin;
};
typedef VECTOR(struct package_word) package_words;

static package_words words_of(const struct project *project)
{
    struct arena *arena = project->arena;
    package_words words = {0};
    requested_specs amended = catalog_amendments(project->catalog);
    FOR_EACH (amendment, amended)
        PUSH(arena, words, {"amend", amendment->spec.name, amendment->origin});
    FOR_EACH (setting, project->variant.packages)
        PUSH(arena, words, {"package", setting->package, setting->origin});
    FOR_EACH (requested, project->variant.build_against)
        PUSH(arena, words, {"build_against", spec_id(arena, &requested->spec), requested->origin});
    return words;
}

static bool only_base_has(const struct graph *graph, const char *package)
{
    bool in_base = false;
    FOR_EACH (node, graph->nodes) {
        if (!identity_is_named(&(*node)->identity, package))
            continue;
        if (!(*node)->in_base)
            return false;
        in_base = true;
    }
    return in_base;
}

// A variant and its base may extend the same variant. Its words then do reach the base's packages.
static bool has_same_line(package_words words, const struct package_word *word)
{
    FOR_EACH (other, words)
        if (text_equal(other->origin.file, word->origin.file) &&
            other->origin.line == word->origin.line)
            return true;
    return false;
}

bool base_words_check(const struct project *project, const struct graph *graph, struct error *error)
{
    if (!project->base)
        return true;
    const char *base = project->variant.builds_on;
    package_words own_words = words_of(project), base_words = words_of(project->base);
    FOR_EACH (word, own_words)
        if (only_base_has(graph, word->package) && !has_same_line(base_words, word))
            return origin_error(error, word->origin,
                                "this `%s` would do nothing, since %s belongs to the base %s; move "
                                "it to %s, or list %s in this variant's `stack` to build another",
                                word->word, word->package, base, base, word->package);
    return true;
}
