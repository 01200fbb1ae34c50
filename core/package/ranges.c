#include "package/ranges.h"

#include "model/version.h"

#include <string.h>

enum { MINOR = 2, EVERY_PART = 99 };

static int finer(int left, int right)
{
    return left > right ? left : right;
}

static struct abi promise(const struct edge *edge)
{
    struct abi abi = {0};
    FOR_EACH (declared, edge->node->recipe->abi)
        if (node_matches(edge->node, &declared->when))
            abi = *declared;
    abi.breaks = abi.breaks ? abi.breaks : MINOR;
    abi.grows = abi.grows ? abi.grows : EVERY_PART;
    FOR_EACH (rule, edge->rules) {
        abi.breaks = finer(abi.breaks, (*rule)->abi.breaks);
        abi.grows = finer(abi.grows, (*rule)->abi.grows);
    }
    // What lies before the last break is no more usable than what lies after the next.
    abi.grows = finer(abi.grows, abi.breaks);
    return abi;
}

static version_range promised_range(struct arena *arena, const char *version, struct abi abi)
{
    const char *from =
        abi.grows == EVERY_PART && strchr(version, '~')
            ? version
            : version_series_start(arena, version_truncate(arena, version, abi.grows));
    // The minor release after 2 is 2.1.
    const char *padded = text_format(arena, "%s.0.0", version_truncate(arena, version, EVERY_PART));
    return range_between(arena, from,
                         version_series_end(arena, version_truncate(arena, padded, abi.breaks)));
}

version_range refused_range(struct arena *arena, const struct node *node, const struct node *other)
{
    version_range refused = {0};
    FOR_EACH (rule, node->recipe->conflicts)
        if (text_equal(rule->spec.name, other->recipe->name) && node_matches(node, &rule->when) &&
            spec_fits_features(&rule->spec, other->features))
            refused = range_union(arena, refused, rule->spec.range);
    FOR_EACH (rule, other->recipe->conflicts)
        if (text_equal(rule->spec.name, node->recipe->name) && node_matches(node, &rule->spec) &&
            spec_fits_features(&rule->when, other->features) &&
            spec_fits_target(&rule->when, other->target))
            refused = range_union(arena, refused, rule->when.range);
    return refused;
}

version_range edge_range(struct arena *arena, const struct node *node, const struct edge *edge)
{
    version_range range = promised_range(arena, edge->node->version, promise(edge));
    FOR_EACH (rule, edge->rules)
        if ((*rule)->kind != EDGE_BUILD)
            range = range_intersect(arena, range, (*rule)->spec.range);
    return range_intersect(arena, range,
                           range_complement(arena, refused_range(arena, node, edge->node)));
}

static const char *interval_text(struct arena *arena, const char *name, const char *epoch,
                                 const struct interval *interval)
{
    if (interval->from && interval->below)
        return text_format(arena, "(%s >= %s%s with %s < %s%s)", name, epoch, interval->from, name,
                           epoch, interval->below);
    if (interval->from)
        return text_format(arena, "%s >= %s%s", name, epoch, interval->from);
    return interval->below ? text_format(arena, "%s < %s%s", name, epoch, interval->below) : name;
}

const char *range_rpm_text(struct arena *arena, const char *name, int epoch, version_range range)
{
    strings pieces = {0};
    FOR_EACH (interval, range)
        PUSH(arena, pieces,
             interval_text(arena, name, epoch ? text_format(arena, "%d:", epoch) : "", interval));
    const char *text = strings_join(arena, pieces, " or ");
    return pieces.count > 1 ? text_format(arena, "(%s)", text) : text;
}
