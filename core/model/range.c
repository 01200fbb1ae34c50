#include "model/range.h"

#include "model/version.h"

#include <string.h>

version_range range_any(void)
{
    static const struct interval everything = {NULL, NULL};
    return (version_range){.items = (struct interval *)&everything, .count = 1};
}

static void add_unless_empty(struct arena *arena, version_range *range, const char *from,
                             const char *below)
{
    if (!from || !below || version_compare(from, below) < 0)
        PUSH(arena, *range, {from, below});
}

version_range range_between(struct arena *arena, const char *from, const char *below)
{
    version_range range = {0};
    add_unless_empty(arena, &range, from, below);
    return range;
}

// The tighter of two bounds: the later one for a `direction` of 1, the earlier for -1.
static const char *tighter(const char *left, const char *right, int direction)
{
    if (!left || !right)
        return left ? left : right;
    return version_compare(left, right) * direction >= 0 ? left : right;
}

version_range range_intersect(struct arena *arena, version_range left, version_range right)
{
    version_range both = {0};
    FOR_EACH (a, left)
        FOR_EACH (b, right)
            add_unless_empty(arena, &both, tighter(a->from, b->from, 1),
                             tighter(a->below, b->below, -1));
    return both;
}

version_range range_complement(struct arena *arena, version_range range)
{
    version_range gaps = {0};
    const char *from = NULL;
    FOR_EACH (interval, range) {
        if (interval->from)
            add_unless_empty(arena, &gaps, from, interval->from);
        if (!interval->below)
            return gaps;
        from = interval->below;
    }
    add_unless_empty(arena, &gaps, from, NULL);
    return gaps;
}

version_range range_union(struct arena *arena, version_range left, version_range right)
{
    return range_complement(arena, range_intersect(arena, range_complement(arena, left),
                                                   range_complement(arena, right)));
}

bool range_is_any(version_range range)
{
    return range.count == 1 && !range.items[0].from && !range.items[0].below;
}

bool range_contains(version_range range, const char *version)
{
    FOR_EACH (interval, range)
        if ((!interval->from || version_compare(interval->from, version) <= 0) &&
            (!interval->below || version_compare(version, interval->below) < 0))
            return true;
    return false;
}

static const char *without_tilde(struct arena *arena, const char *bound)
{
    return text_slice(arena, bound, strlen(bound) - text_ends(bound, "~"));
}

static const char *interval_text(struct arena *arena, const struct interval *interval)
{
    if (!interval->from)
        return interval->below ? text_format(arena, "<%s", without_tilde(arena, interval->below))
                               : "any";
    const char *from = without_tilde(arena, interval->from);
    if (!interval->below)
        return text_format(arena, ">=%s", from);
    if (version_compare(version_series_end(arena, from), interval->below) == 0)
        return from;
    return text_format(arena, ">=%s <%s", from, without_tilde(arena, interval->below));
}

const char *range_text(struct arena *arena, version_range range)
{
    strings parts = {0};
    FOR_EACH (interval, range)
        PUSH(arena, parts, interval_text(arena, interval));
    return parts.count ? strings_join(arena, parts, " || ") : "none";
}
