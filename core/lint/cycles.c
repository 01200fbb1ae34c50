// A depth-first search over `depends` rules. One leads to another only if some version and some
// features make both hold, so packages that need each other in different releases pass.
#include "lint/checks.h"

enum visit { UNSEEN, ON_PATH, FINISHED };
enum { LONGEST_CHAIN = 10000 };

struct link {
    const struct recipe *recipe;
    const struct rule *rule;
    const struct link *previous;
    int depth;
};

static bool can_follow(const struct recipe *recipe, const struct spec *wanted,
                       const struct spec *when)
{
    FOR_EACH (feature, when->features) {
        const struct setting *asked = settings_find(wanted->features, feature->name);
        if (asked && asked->on != feature->on)
            return false;
    }
    FOR_EACH (release, recipe->releases)
        if (range_contains(wanted->range, release->version) &&
            range_contains(when->range, release->version))
            return true;
    return !recipe->releases.count;
}

static enum visit *visit_of(struct lint *lint, const struct link *link)
{
    enum visit *visits = map_get(&lint->visits, link->recipe->name);
    if (!visits) {
        visits = NEW_ARRAY(lint->arena, enum visit, link->recipe->depends.count);
        map_put(lint->arena, &lint->visits, link->recipe->name, visits);
    }
    return &visits[link->rule - link->recipe->depends.items];
}

static void report_cycle(struct lint *lint, const struct link *again)
{
    const char *chain = again->recipe->name;
    for (const struct link *link = again->previous; link; link = link->previous) {
        chain = text_format(lint->arena, "%s (%s) -> %s", link->recipe->name,
                            origin_text(lint->arena, link->rule->origin), chain);
        if (link->rule == again->rule)
            break;
    }
    lint_report(lint, "cycle", again->rule->origin, "these need each other in a cycle: %s", chain);
}

static void follow(struct lint *lint, const struct link *link)
{
    const struct spec *wanted = &link->rule->spec;
    enum visit *visit = visit_of(lint, link);
    if (*visit == ON_PATH)
        report_cycle(lint, link);
    if (*visit != UNSEEN || text_equal(wanted->name, link->recipe->name) ||
        link->depth == LONGEST_CHAIN)
        return;
    *visit = ON_PATH;
    const struct recipe *next = lint_load(lint, wanted->name, link->rule->origin);
    for (size_t i = 0; next && i < next->depends.count; i++)
        if (can_follow(next, wanted, &next->depends.items[i].when))
            follow(lint, &(struct link){next, &next->depends.items[i], link, link->depth + 1});
    *visit = FINISHED;
}

void check_cycles(struct lint *lint, const struct recipe *recipe)
{
    FOR_EACH (rule, recipe->depends)
        follow(lint, &(struct link){.recipe = recipe, .rule = rule});
}
