#include "site_puzzle.h"

static int below(uint64_t *state, int limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (unsigned)limit);
}

static bool chance(uint64_t *state, int percent)
{
    return below(state, 100) < percent;
}

// `narrow` is the chance, in percent, that the pattern has a range.
static struct pattern random_pattern(uint64_t *state, int package, int narrow)
{
    struct pattern pattern = {package, EVERY_RELEASE, ANY, ANY};
    if (chance(state, narrow))
        pattern.releases = chance(state, 50) ? releases_in(1 + below(state, 2))
                                             : (unsigned)(1 + below(state, 15)) << 1;
    if (chance(state, narrow / 4))
        pattern.feature = chance(state, 70);
    return pattern;
}

static void add(struct site_puzzle *puzzle, struct statement statement)
{
    puzzle->statements[puzzle->statement_count++] = statement;
}

static void add_root(uint64_t *state, struct site_puzzle *puzzle, int package, int slot)
{
    struct statement root = {ROOT,
                             .node = node_at(package, slot, chance(state, package ? 12 : 45))};
    root.spec = random_pattern(state, package, 12);
    add(puzzle, root);
}

static void shuffle(uint64_t *state, struct site_puzzle *puzzle)
{
    for (int i = puzzle->statement_count - 1; i > 0; i--) {
        int other = below(state, i + 1);
        struct statement kept = puzzle->statements[i];
        puzzle->statements[i] = puzzle->statements[other];
        puzzle->statements[other] = kept;
    }
}

static void add_request(uint64_t *state, struct site_puzzle *puzzle)
{
    add_root(state, puzzle, 0, chance(state, 50) ? 0 : 1 + below(state, 2));
    if (chance(state, 25))
        add_root(state, puzzle, below(state, PACKAGES), below(state, SLOTS));
    int split = 0;
    for (int package = PACKAGES - 1; package > 0 && split < 2; package--) {
        if (!chance(state, split ? 20 : 65))
            continue;
        add_root(state, puzzle, package, 1);
        add_root(state, puzzle, package, chance(state, 85) ? 2 : 0);
        split++;
    }
    shuffle(state, puzzle);
    if (!chance(state, 30))
        return;
    int node = puzzle->statements[below(state, puzzle->statement_count)].node;
    bool is_id = (slot_of(node) || compiler_of(node)) && chance(state, 40);
    struct statement constraint = {CONSTRAIN, .node = is_id ? node : ANY};
    constraint.spec = random_pattern(state, package_of(node), 90);
    add(puzzle, constraint);
}

static void add_rule(uint64_t *state, struct site_puzzle *puzzle)
{
    int one = below(state, PACKAGES), other = (one + 1 + below(state, PACKAGES - 1)) % PACKAGES;
    bool depends = chance(state, 80);
    // Dependencies point one way, since a cycle is bad input.
    int from = depends && other < one ? other : one, to = one + other - from;
    struct statement rule = {depends ? DEPENDS : CONFLICTS, .node = ANY};
    rule.when = random_pattern(state, from, depends ? 35 : 70);
    rule.when.compiler = chance(state, 10) ? below(state, COMPILERS) : ANY;
    rule.spec = random_pattern(state, to, depends ? 50 : 95);
    rule.each = depends && chance(state, 18);
    rule.runs = depends && chance(state, 12);
    if (!depends && chance(state, 25))
        rule.spec = (struct pattern){from, EVERY_RELEASE, ANY, below(state, COMPILERS)};
    add(puzzle, rule);
}

// A lock that is older than a package's slots has rules of its own; tests/e2e/test_slots.py has
// them.
static void forget_lock_before_slots(struct site_puzzle *puzzle, int package)
{
    bool has_slots = false, locks_a_slot = false;
    statement_list statements = statements_of(puzzle);
    FOR_EACH (root, statements) {
        if (root->kind != ROOT || package_of(root->node) != package || !slot_of(root->node))
            continue;
        has_slots = true;
        locks_a_slot |= puzzle->locked_release[root->node] != 0;
    }
    for (int compiler = 0; has_slots && !locks_a_slot && compiler < COMPILERS; compiler++)
        puzzle->locked_release[node_at(package, 0, compiler)] = 0;
}

struct site_puzzle site_puzzle_random(uint64_t seed)
{
    struct site_puzzle puzzle = {0};
    uint64_t state = seed * 0x9E3779B97F4A7C15U;
    add_request(&state, &puzzle);
    for (int rules = 4 + below(&state, 6); rules > 0; rules--)
        add_rule(&state, &puzzle);
    for (int package = 0; package < PACKAGES; package++)
        puzzle.compiler_bound[package] = chance(&state, 30);
    for (int node = 0; node < NODES; node++) {
        puzzle.locked_release[node] = chance(&state, 10) ? 1 + below(&state, RELEASES) : 0;
        for (int package = 0; package < PACKAGES; package++)
            puzzle.locked_slot[node][package] = chance(&state, 15) ? below(&state, SLOTS) : ANY;
    }
    for (int package = 0; package < PACKAGES; package++)
        forget_lock_before_slots(&puzzle, package);
    return puzzle;
}

const char *node_id(struct arena *arena, int node)
{
    static const char *const slots[] = {"", ":1", ":2"};
    return text_format(arena, "p%d%s%s", package_of(node), slots[slot_of(node)],
                       compiler_of(node) ? "%other" : "");
}

const char *release_text(struct arena *arena, int release)
{
    return text_format(arena, "%d.%d", (release + 1) / 2, (release + 1) % 2);
}

static const char *pattern_text(struct arena *arena, struct pattern pattern)
{
    strings releases = {0};
    for (int release = 1; pattern.releases != EVERY_RELEASE && release <= RELEASES; release++)
        if (pattern.releases >> release & 1)
            PUSH(arena, releases, release_text(arena, release));
    struct buffer out = {.arena = arena};
    buffer_add(&out, " %s", strings_join(arena, releases, " || "));
    if (pattern.feature != ANY)
        buffer_add(&out, " %cf", pattern.feature ? '+' : '-');
    if (pattern.compiler != ANY)
        buffer_add(&out, " %%%s", pattern.compiler ? "clang>=15" : "gcc");
    return buffer_text(&out);
}

static void write_rule(struct buffer *out, const struct statement *rule)
{
    struct arena *arena = out->arena;
    bool own = rule->spec.package == rule->when.package;
    const char *name = own ? "" : text_format(arena, "p%d", rule->spec.package);
    const char *when = text_trim(arena, pattern_text(arena, rule->when));
    buffer_add(out, "%s '%s%s' { %s%s%s}", rule->kind == DEPENDS ? "depends" : "conflicts", name,
               pattern_text(arena, rule->spec),
               *when ? text_format(arena, "when = '%s', ", when) : "",
               rule->each ? "each = true, " : "", rule->runs ? "kind = 'run' " : "");
}

const char *site_puzzle_recipe(struct arena *arena, const struct site_puzzle *puzzle, int package)
{
    struct buffer out = {.arena = arena};
    for (int i = 0; i < puzzle->statement_count; i++) {
        const struct statement *rule = &puzzle->statements[i];
        if (rule->kind >= DEPENDS && rule->when.package == package)
            write_rule(&out, rule);
        buffer_add(&out, "\n");
    }
    for (int release = 1; release <= RELEASES; release++)
        buffer_add(&out, "release '%s' { path = '.' }\n", release_text(arena, release));
    buffer_add(&out, "feature 'f' { default = false }\n");
    if (puzzle->compiler_bound[package])
        buffer_add(&out, "compiler_bound { because = 'modules' }\n");
    return buffer_text(&out);
}

const char *site_puzzle_variant(struct arena *arena, const struct site_puzzle *puzzle)
{
    struct buffer out = {.arena = arena};
    for (const struct statement *asked = puzzle->statements; asked->kind <= CONSTRAIN; asked++) {
        int node = asked->node == ANY ? node_at(asked->spec.package, 0, 0) : asked->node;
        buffer_add(&out, "%s '%s%s'\n", asked->kind == ROOT ? "stack" : "constrain",
                   node_id(arena, node), pattern_text(arena, asked->spec));
    }
    buffer_add(&out, "compiler 'other' { cc = 'clang', version = '17.0.6' }\n");
    return buffer_text(&out);
}
