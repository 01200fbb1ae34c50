#include "exhaustive.h"

struct search {
    struct arena *arena;
    const struct site_puzzle *puzzle;
    const struct site_binding *binding;
    struct site_choice choice;
    site_choices found;
    size_t most;
    bool enforced[MOST_STATEMENTS]; // for some node
};

struct ends ends_of(const struct site_puzzle *puzzle, int from, int package)
{
    int compiler = puzzle->compiler_bound[package] ? compiler_of(from) : 0;
    struct ends ends = {0};
    bool seen[SLOTS] = {0};
    FOR_EACH (root, statements_of(puzzle)) {
        if (root->kind != ROOT || root->spec.package != package || seen[slot_of(root->node)])
            continue;
        seen[slot_of(root->node)] = true;
        ends.nodes[ends.count++] = node_at(package, slot_of(root->node), compiler);
    }
    if (!ends.count)
        ends.nodes[ends.count++] = node_at(package, 0, compiler);
    ends.have_slots = seen[1] || seen[2];
    return ends;
}

bool node_fits(const struct site_choice *choice, int node, struct pattern pattern)
{
    return package_of(node) == pattern.package && (pattern.releases >> choice->release[node] & 1) &&
           (pattern.feature == ANY || pattern.feature == choice->on[node]) &&
           (pattern.compiler == ANY || pattern.compiler == compiler_of(node));
}

bool rule_applies(const struct site_choice *choice, int node, const struct statement *rule)
{
    return rule->kind == DEPENDS && node_fits(choice, node, rule->when);
}

static bool is_enforced(const struct search *it, const struct statement *statement, int node)
{
    return it->binding->statement[statement - it->puzzle->statements][node];
}

static bool has_edge(const struct search *it, int from, int to)
{
    return it->choice.edges[from] >> to & 1;
}

static bool is_each_edge(const struct search *it, int from, int package)
{
    FOR_EACH (rule, statements_of(it->puzzle))
        if (rule->each && rule->spec.package == package && rule_applies(&it->choice, from, rule))
            return ends_of(it->puzzle, from, package).have_slots;
    return false;
}

// The node itself, and the nodes that its process loads.
static uint32_t process_of(const struct search *it, int node)
{
    uint32_t loaded = 1U << node;
    FOR_EACH (rule, statements_of(it->puzzle)) {
        if (!rule_applies(&it->choice, node, rule) || !is_enforced(it, rule, node) || rule->runs ||
            is_each_edge(it, node, rule->spec.package))
            continue;
        for (int to = 0; to < NODES; to++)
            if (package_of(to) == rule->spec.package && has_edge(it, node, to))
                loaded |= process_of(it, to);
    }
    return loaded;
}

static uint32_t nodes_of(int package)
{
    return ((1U << SLOTS * COMPILERS) - 1) << node_at(package, 0, 0);
}

static bool conflict_applies(const struct search *it, int node, const struct statement *rule,
                             uint32_t used)
{
    if (rule->spec.package == package_of(node))
        return node_fits(&it->choice, node, rule->spec);
    uint32_t present = 0, fitting = 0;
    for (int other = 0; other < NODES; other++) {
        present |= (uint32_t)(it->choice.release[other] != 0) << other;
        fitting |= (uint32_t)node_fits(&it->choice, other, rule->spec) << other;
    }
    return (fitting & used) || (fitting && fitting == (present & nodes_of(rule->spec.package)));
}

// Checks the rules that need the whole graph.
static bool graph_is_sound(const struct search *it)
{
    for (int node = 0; node < NODES; node++) {
        if (!it->choice.release[node])
            continue;
        uint32_t loaded = process_of(it, node);
        for (int package = 0; package < PACKAGES; package++)
            if (it->binding->loads_one[node][package] &&
                __builtin_popcount(loaded & nodes_of(package)) > 1)
                return false;
        FOR_EACH (rule, statements_of(it->puzzle))
            if (rule->kind == CONFLICTS && is_enforced(it, rule, node) &&
                node_fits(&it->choice, node, rule->when) &&
                conflict_applies(it, node, rule, loaded | it->choice.edges[node]))
                return false;
    }
    return true;
}

static bool is_about(const struct statement *asked, int node)
{
    if (asked->node != ANY)
        return asked->node == node;
    return asked->spec.package == package_of(node) &&
           (asked->spec.releases & releases_in(slot_of(node)));
}

// What the request and the node's dependents demand of a node, and what they give a cause for.
struct demands {
    bool may_be_present, must_be_present, may_be_on;
    unsigned releases, states; // what a present node may have; bit 1 of `states` is "on"
};

static void demand(struct demands *demands, struct pattern spec, bool enforced, bool brings_in)
{
    demands->may_be_present |= brings_in;
    demands->may_be_on |= spec.feature == 1;
    if (!enforced)
        return;
    demands->must_be_present |= brings_in;
    demands->releases &= spec.releases;
    demands->states &= spec.feature == ANY ? 3U : 1U << spec.feature;
}

static struct demands demands_on(const struct search *it, int node)
{
    struct demands demands = {.may_be_on = !it->binding->keeps_default[node],
                              .releases = releases_in(slot_of(node)),
                              .states = 3};
    FOR_EACH (statement, statements_of(it->puzzle)) {
        if (statement->spec.package != package_of(node))
            continue;
        if (statement->kind <= CONSTRAIN && is_about(statement, node))
            demand(&demands, statement->spec, is_enforced(it, statement, node),
                   statement->kind == ROOT);
        for (int from = 0; statement->kind == DEPENDS && from < node; from++)
            if (has_edge(it, from, node) && rule_applies(&it->choice, from, statement))
                demand(&demands, statement->spec, is_enforced(it, statement, from), true);
    }
    return demands;
}

static void try_node(struct search *it, int node);

static void try_edges(struct search *it, int node, int package)
{
    if (package == PACKAGES) {
        try_node(it, node + 1);
        return;
    }
    bool needed = false;
    FOR_EACH (rule, statements_of(it->puzzle))
        needed |= rule->spec.package == package && rule_applies(&it->choice, node, rule);
    if (!needed) {
        try_edges(it, node, package + 1);
        return;
    }
    struct ends ends = ends_of(it->puzzle, node, package);
    bool each = is_each_edge(it, node, package);
    for (unsigned taken = 1; taken < 1U << ends.count; taken++) {
        if (!each && __builtin_popcount(taken) > 1)
            continue;
        for (int i = 0; i < ends.count; i++)
            it->choice.edges[node] |= (taken >> i & 1) << ends.nodes[i];
        try_edges(it, node, package + 1);
        it->choice.edges[node] &= ~nodes_of(package);
    }
}

// Which of the patterns that still matter the node fits. Two states with the same bits are alike.
static uint64_t patterns_fitted(const struct search *it, int node)
{
    uint64_t bits = 0;
    FOR_EACH (statement, statements_of(it->puzzle)) {
        bool is_conflict =
            statement->kind == CONFLICTS && it->enforced[statement - it->puzzle->statements];
        bool when = (statement->kind == DEPENDS || is_conflict) &&
                    node_fits(&it->choice, node, statement->when);
        bits = bits << 2 | (unsigned)when << 1 |
               (is_conflict && node_fits(&it->choice, node, statement->spec));
    }
    return bits;
}

// A search for any one solution need not try a state that is like an earlier one.
static bool is_new_state(const struct search *it, int node, uint64_t *tried, int *count)
{
    if (it->most > 1)
        return true;
    uint64_t bits = patterns_fitted(it, node);
    for (int i = 0; i < *count; i++)
        if (tried[i] == bits)
            return false;
    tried[(*count)++] = bits;
    return true;
}

// Dependents have lower numbers, so all the edges to a node are known when its turn comes.
static void try_node(struct search *it, int node)
{
    if (it->found.count >= it->most)
        return;
    if (node == NODES) {
        if (graph_is_sound(it))
            PUSH(it->arena, it->found, it->choice);
        return;
    }
    struct demands demands = demands_on(it, node);
    if (!demands.must_be_present)
        try_node(it, node + 1);
    uint64_t tried[2 * RELEASES];
    int tried_count = 0;
    for (int release = 1; demands.may_be_present && release <= RELEASES; release++)
        for (int on = 0; on <= demands.may_be_on; on++) {
            if (!(demands.releases >> release & 1) || !(demands.states >> on & 1))
                continue;
            it->choice.release[node] = (uint8_t)release;
            it->choice.on[node] = on;
            if (is_new_state(it, node, tried, &tried_count))
                try_edges(it, node, package_of(node) + 1);
        }
    it->choice.release[node] = 0;
    it->choice.on[node] = false;
}

site_choices every_solution(struct arena *arena, const struct site_puzzle *puzzle,
                            const struct site_binding *binding, size_t most)
{
    struct search it = {.arena = arena, .puzzle = puzzle, .binding = binding, .most = most};
    for (int i = 0; i < puzzle->statement_count; i++)
        for (int node = 0; node < NODES; node++)
            it.enforced[i] |= binding->statement[i][node];
    try_node(&it, 0);
    return it.found;
}
