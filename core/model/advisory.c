#include "model/advisory.h"

#include "model/version.h"

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"low", "moderate", "important", "critical"};
    return names[severity];
}

const char *advisory_state_name(enum advisory_state state)
{
    static const char *const names[] = {"open", "fixed", "accepted", "unknown"};
    return names[state];
}

static bool may_apply(struct arena *arena, const struct advisory *advisory, const struct node *node)
{
    if (!node_is_unbound(node))
        return node_matches(node, &advisory->when);
    return range_intersect(arena, advisory->when.range, node->range).count &&
           spec_fits_features(&advisory->when, node->features) &&
           spec_fits_target(&advisory->when, node->target);
}

static struct node_advisory judge(const struct advisory *advisory, const struct node *node,
                                  const struct request *request)
{
    // Patches apply only to what hpcbuild builds, so none fixes an external.
    FOR_EACH (patch, node->recipe->patches)
        if (!node->external && strings_have(patch->fixes, advisory->name) &&
            node_matches(node, &patch->when))
            return (struct node_advisory){advisory, ADVISORY_FIXED, .patch = patch};
    struct node_advisory found = {
        .advisory = advisory, .state = node_is_unbound(node) ? ADVISORY_UNKNOWN : ADVISORY_OPEN};
    FOR_EACH (acceptance, request->accepted)
        if (text_equal(acceptance->advisory, advisory->name))
            found = (struct node_advisory){advisory, ADVISORY_ACCEPTED, .acceptance = acceptance};
    return found;
}

static void add_or_replace(struct arena *arena, advisory_list *list, struct node_advisory found)
{
    FOR_EACH (earlier, *list)
        if (text_equal(earlier->advisory->name, found.advisory->name)) {
            *earlier = found;
            return;
        }
    PUSH(arena, *list, found);
}

advisory_list advisories_find(struct arena *arena, const struct node *node,
                              const struct request *request)
{
    advisory_list list = {0};
    FOR_EACH (advisory, node->recipe->advisories)
        if (may_apply(arena, advisory, node))
            add_or_replace(arena, &list, judge(advisory, node, request));
    return list;
}

bool advisories_affect(advisory_list advisories, const char *name)
{
    FOR_EACH (found, advisories)
        if (text_equal(found->advisory->name, name))
            return found->state != ADVISORY_FIXED;
    return false;
}

bool advisory_bars_publishing(const struct node_advisory *found)
{
    return found->state == ADVISORY_OPEN && found->advisory->severity >= SEVERITY_IMPORTANT;
}

bool advisory_needs_action(const struct node_advisory *found)
{
    return found->state == ADVISORY_OPEN || found->state == ADVISORY_UNKNOWN;
}

strings advisory_warnings(struct arena *arena, const struct node *node)
{
    strings lines = {0};
    const char *release = text_format(arena, "%s %s", node->id, node_version_text(arena, node));
    FOR_EACH (found, node->advisories) {
        const struct advisory *advisory = found->advisory;
        if (advisory_needs_action(found))
            PUSH(arena, lines,
                 text_format(arena, "%s: %s (%s) %s%s%s", release, advisory->name,
                             severity_name(advisory->severity),
                             found->state == ADVISORY_OPEN ? "is open" : "may be open",
                             advisory->about ? ": " : "", advisory->about ? advisory->about : ""));
    }
    if (node_release_warning(node) && !node->kept_for)
        PUSH(arena, lines, text_format(arena, "%s: %s", release, node_release_warning(node)));
    return lines;
}

// Every rule that fits the node must hold.
static struct upgrade_target target_of(struct arena *arena, const struct node *node,
                                       const struct request *request)
{
    struct upgrade_target target = {.version = node->version, .from = range_any()};
    strings reasons = {0};
    FOR_EACH (rule, node->recipe->upgrades) {
        if (!node_matches(node, &rule->when))
            continue;
        target.from = range_intersect(arena, target.from, rule->from);
        if (rule->because)
            strings_add_once(arena, &reasons, rule->because);
    }
    target.because = reasons.count ? strings_join(arena, reasons, "; ") : NULL;
    advisory_list advisories = advisories_find(arena, node, request);
    FOR_EACH (found, advisories)
        if (advisory_bars_publishing(found))
            PUSH(arena, target.barred_by, found->advisory->name);
    return target;
}

upgrade_targets upgrade_targets_find(struct arena *arena, const struct node *node,
                                     const struct request *request)
{
    upgrade_targets targets = {0};
    struct upgrade_target own = target_of(arena, node, request);
    if (range_is_any(own.from))
        return targets;
    PUSH(arena, targets, own);
    struct node older = *node;
    FOR_EACH (release, node->recipe->releases) {
        older.version = release->version;
        if (version_compare(older.version, node->version) < 0)
            PUSH(arena, targets, target_of(arena, &older, request));
    }
    return targets;
}

bool upgrade_is_allowed(upgrade_targets targets, const char *from)
{
    return !targets.count || version_compare(from, targets.items[0].version) >= 0 ||
           range_contains(targets.items[0].from, from);
}

// A breadth-first search back from the goal. Newer releases are tried first, since they have more
// fixes.
upgrade_targets upgrade_route(struct arena *arena, upgrade_targets targets, const char *from)
{
    const struct upgrade_target *goal = targets.items;
    // By position in `targets`: the release that follows on the way to the goal.
    const struct upgrade_target **next =
        NEW_ARRAY(arena, const struct upgrade_target *, targets.count);
    VECTOR(const struct upgrade_target *) queue = {0};
    PUSH(arena, queue, goal);
    upgrade_targets route = {0};
    for (size_t i = 0; i < queue.count; i++) {
        const struct upgrade_target *reached = queue.items[i];
        if (range_contains(reached->from, from)) {
            for (; reached != goal; reached = next[reached - goal])
                PUSH(arena, route, *reached);
            break;
        }
        for (const struct upgrade_target *older = reached + 1; older < goal + targets.count;
             older++)
            if (!next[older - goal] && range_contains(reached->from, older->version) &&
                version_compare(older->version, from) > 0) {
                next[older - goal] = reached;
                PUSH(arena, queue, older);
            }
    }
    return route;
}
