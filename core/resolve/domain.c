#include "resolve/domain.h"

#include "model/version.h"

#include <string.h>

// The number of versions that are at or above `bound`.
static size_t count_from(const struct package_state *package, const char *bound)
{
    size_t low = 0, high = package->versions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (version_compare(package->versions.items[middle], bound) >= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct literal package_within(struct arena *arena, const struct package_state *package,
                              version_range range)
{
    value_word *values = NEW_ARRAY(arena, value_word, package->variable->width);
    FOR_EACH (interval, range) {
        size_t end = interval->from ? count_from(package, interval->from) : package->versions.count;
        for (size_t i = interval->below ? count_from(package, interval->below) : 0; i < end; i++)
            set_add(values, NEWEST + i);
    }
    return (struct literal){package->variable, values};
}

size_t package_value(const struct package_state *package, const char *version)
{
    size_t value = count_from(package, version);
    return value && version_compare(package_version(package, value), version) == 0 ? value : ABSENT;
}

const char *package_version(const struct package_state *package, size_t value)
{
    return package->versions.items[value - NEWEST];
}

bool package_is_unbound(const struct package_state *package)
{
    return package->external && !package->external->version;
}

// Collects a range's bounds in an external's `versions`. split_at_bounds later replaces them with
// one version for each span.
static void note_own_bounds(struct arena *arena, struct package_state *package, version_range range)
{
    if (!package->external)
        return;
    FOR_EACH (interval, range) {
        if (interval->from)
            PUSH(arena, package->versions, interval->from);
        if (interval->below)
            PUSH(arena, package->versions, interval->below);
    }
}

static void note_bounds(struct problem *problem, const char *name, version_range range)
{
    package_list nodes = problem_nodes_of(problem, name);
    FOR_EACH (package, nodes)
        note_own_bounds(problem->arena, *package, range);
}

static void note_rule_bounds(struct problem *problem, const char *owner, rule_list rules)
{
    FOR_EACH (rule, rules) {
        note_bounds(problem, owner, rule->when.range);
        note_bounds(problem, rule->spec.name, rule->spec.range);
    }
}

static void note_all_bounds(struct problem *problem)
{
    FOR_EACH (requested, problem->request->roots)
        note_bounds(problem, requested->spec.name, requested->spec.range);
    FOR_EACH (requested, problem->request->constraints)
        note_bounds(problem, requested->spec.name, requested->spec.range);
    FOR_EACH (package, problem->packages) {
        const struct recipe *recipe = (*package)->recipe;
        note_own_bounds(problem->arena, *package,
                        identity_series(problem->arena, &(*package)->identity));
        if ((*package)->fixed)
            note_own_bounds(problem->arena, *package, (*package)->fixed->range);
        note_rule_bounds(problem, recipe->name, recipe->depends);
        note_rule_bounds(problem, recipe->name, recipe->conflicts);
        FOR_EACH (feature, recipe->features)
            note_bounds(problem, recipe->name, feature->when.range);
    }
}

static int newest_first(const void *left, const void *right)
{
    return version_compare(*(const char *const *)right, *(const char *const *)left);
}

// One version to stand for a span: the external's real version if that lies in the span, else the
// span's lowest version, without its "~" if possible.
static const char *version_in(struct arena *arena, struct interval span, const char *own)
{
    version_range range = {.items = &span, .count = 1};
    if (own && range_contains(range, own))
        return own;
    const char *lowest = span.from ? span.from : "0~~";
    const char *plain = text_slice(arena, lowest, strcspn(lowest, "~"));
    return range_contains(range, plain) ? plain : lowest;
}

// An external can have any version, but only the bounds that rules mention make a difference. So
// the versions are cut into spans at those bounds, and each span is one value of the variable.
static void split_at_bounds(struct arena *arena, struct package_state *package)
{
    SORT(package->versions, newest_first);
    const char *below = NULL;
    FOR_EACH (bound, package->versions) {
        if (!below || version_compare(*bound, below) != 0)
            PUSH(arena, package->spans, {*bound, below});
        below = *bound;
    }
    PUSH(arena, package->spans, {NULL, below});
    package->versions.count = 0;
    version_range series = identity_series(arena, &package->identity);
    FOR_EACH (span, package->spans) {
        const char *version = version_in(arena, *span, package->external->version);
        if (!range_contains(series, version))
            continue;
        package->spans.items[package->versions.count] = *span;
        PUSH(arena, package->versions, version);
    }
    package->spans.count = package->versions.count;
}

static void list_releases(struct arena *arena, struct package_state *package)
{
    version_range series = identity_series(arena, &package->identity);
    FOR_EACH (release, package->recipe->releases)
        if (range_contains(series, release->version))
            PUSH(arena, package->versions, release->version);
}

static void create_features(struct problem *problem, struct package_state *package)
{
    struct arena *arena = problem->arena;
    struct literal none = package_within(arena, package, (version_range){0});
    FOR_EACH (feature, package->features) {
        feature->variable = variable_new(arena, 2);
        feature->declared = feature->default_on = none;
    }
    FOR_EACH (declared, package->recipe->features) {
        if (!spec_fits_target(&declared->when, &problem->request->target))
            continue;
        struct feature_state *feature = package_feature(package, declared->name);
        struct literal these = package_within(arena, package, declared->when.range);
        feature->declared = literal_either(arena, feature->declared, these);
        feature->default_on =
            declared->default_on
                ? literal_either(arena, feature->default_on, these)
                : literal_both(arena, feature->default_on, literal_not(arena, these));
    }
}

void domains_create(struct problem *problem)
{
    note_all_bounds(problem);
    FOR_EACH (each, problem->packages) {
        struct package_state *package = *each;
        if (package->external)
            split_at_bounds(problem->arena, package);
        else
            list_releases(problem->arena, package);
        package->variable = variable_new(problem->arena, NEWEST + package->versions.count);
        create_features(problem, package);
    }
}
