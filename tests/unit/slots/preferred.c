// The order of preference, as a filter on the list of all solutions.
#include "exhaustive.h"

struct ranking {
    const struct site_puzzle *puzzle;
    site_choices *solutions;
    int order[NODES], count; // the nodes that are known to be in the answer
    bool ordered[NODES], settled[NODES][PACKAGES];
};

#define KEEP(it, choice, condition)                                                                \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        FOR_EACH (choice, *(it)->solutions)                                                        \
            if (condition)                                                                         \
                (it)->solutions->items[kept++] = *choice;                                          \
        (it)->solutions->count = kept;                                                             \
    } while (0)

// Bit R is set if some solution has release R of the node.
static unsigned releases_left(const struct ranking *it, int node)
{
    unsigned releases = 0;
    FOR_EACH (choice, *it->solutions)
        releases |= 1U << choice->release[node];
    return releases & EVERY_RELEASE;
}

static int newest_left(const struct ranking *it, int node)
{
    unsigned releases = releases_left(it, node);
    return releases ? 31 - __builtin_clz(releases) : 0;
}

static bool edge_is_possible(const struct ranking *it, int from, int to)
{
    FOR_EACH (choice, *it->solutions)
        if (choice->edges[from] >> to & 1)
            return true;
    return false;
}

static size_t count_applying(const struct ranking *it, int node, const struct statement *rule)
{
    size_t count = 0;
    FOR_EACH (choice, *it->solutions)
        count += rule_applies(choice, node, rule);
    return count;
}

static bool is_certain(const struct ranking *it, int node, const struct statement *rule)
{
    return count_applying(it, node, rule) == it->solutions->count;
}

static void keep_locked_slot(struct ranking *it, int from, int package)
{
    FOR_EACH (rule, statements_of(it->puzzle))
        if (rule->each && rule->when.package == package_of(from) && rule->spec.package == package)
            return;
    struct ends ends = ends_of(it->puzzle, from, package);
    uint32_t others = 0;
    bool possible = false;
    for (int i = 0; i < ends.count; i++) {
        if (slot_of(ends.nodes[i]) == it->puzzle->locked_slot[from][package])
            possible = edge_is_possible(it, from, ends.nodes[i]);
        else
            others |= 1U << ends.nodes[i];
    }
    if (possible)
        KEEP(it, choice, !(choice->edges[from] & others));
}

static void keep_locked(struct ranking *it)
{
    for (int node = 0; node < NODES; node++) {
        int locked = it->puzzle->locked_release[node];
        if (releases_left(it, node) >> locked & 1)
            KEEP(it, choice, !choice->release[node] || choice->release[node] == locked);
    }
    for (int node = 0; node < NODES; node++)
        for (int package = 0; package < PACKAGES; package++)
            keep_locked_slot(it, node, package);
}

static void add_to_order(struct ranking *it, int node)
{
    if (!it->ordered[node])
        it->order[it->count++] = node;
    it->ordered[node] = true;
}

static void keep_newest(struct ranking *it, int node)
{
    int newest = newest_left(it, node);
    KEEP(it, choice, choice->release[node] == newest);
}

static void settle_edge(struct ranking *it, int from, int package)
{
    struct ends ends = ends_of(it->puzzle, from, package);
    int newest[SLOTS];
    for (int i = 0; i < ends.count; i++)
        newest[i] = newest_left(it, ends.nodes[i]);
    for (int release = RELEASES; release > 0; release--)
        for (int i = 0; i < ends.count; i++) {
            if (newest[i] != release || !edge_is_possible(it, from, ends.nodes[i]))
                continue;
            KEEP(it, choice, choice->edges[from] >> ends.nodes[i] & 1);
            add_to_order(it, ends.nodes[i]);
        }
    it->settled[from][package] = true;
}

// Whether the rule may still make an `each` edge from one node to the other, among several slots.
static bool is_open_each_edge(const struct ranking *it, int from, const struct statement *rule,
                              int to)
{
    if (!rule->each || rule->spec.package != package_of(to) || it->settled[from][package_of(to)])
        return false;
    struct ends ends = ends_of(it->puzzle, from, package_of(to));
    bool reaches = false;
    for (int i = 0; i < ends.count; i++)
        reaches |= ends.nodes[i] == to;
    return reaches && ends.count > 1 && count_applying(it, from, rule);
}

// The node's release is postponed if an `each` edge to it is still open.
static void choose_release(struct ranking *it, int node)
{
    for (int i = 0; i < it->count; i++)
        FOR_EACH (rule, statements_of(it->puzzle)) {
            int from = it->order[i];
            if (!is_open_each_edge(it, from, rule, node))
                continue;
            keep_newest(it, from);
            if (is_certain(it, from, rule))
                settle_edge(it, from, package_of(node));
        }
    for (int from = 0; from < NODES; from++)
        FOR_EACH (rule, statements_of(it->puzzle))
            if (is_open_each_edge(it, from, rule, node))
                return;
    keep_newest(it, node);
}

// Settles the first edge, breadth-first, that every remaining solution has.
static bool follow_edge(struct ranking *it)
{
    for (int i = 0; i < it->count; i++)
        FOR_EACH (rule, statements_of(it->puzzle)) {
            int from = it->order[i];
            if (it->settled[from][rule->spec.package] || !is_certain(it, from, rule))
                continue;
            settle_edge(it, from, rule->spec.package);
            return true;
        }
    return false;
}

static void keep_default(struct ranking *it, int node)
{
    bool possible = false;
    FOR_EACH (choice, *it->solutions)
        possible |= !choice->on[node];
    if (possible)
        KEEP(it, choice, !choice->on[node]);
}

void keep_preferred(const struct site_puzzle *puzzle, site_choices *solutions)
{
    struct ranking it = {.puzzle = puzzle, .solutions = solutions};
    keep_locked(&it);
    FOR_EACH (root, statements_of(puzzle))
        if (root->kind == ROOT)
            add_to_order(&it, root->node);
    for (int releases = 0, postponed = 0, features = 0;;) {
        if (releases < it.count)
            choose_release(&it, it.order[releases++]);
        else if (follow_edge(&it))
            continue;
        else if (postponed < it.count)
            keep_newest(&it, it.order[postponed++]);
        else if (features < it.count)
            keep_default(&it, it.order[features++]);
        else
            return;
    }
}
