// Limits on the work of resolving. They count steps and not time, so a request has the same outcome
// on every host. A step is about one look at a literal of a clause.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// docs/resolving.md states these limits.
enum {
    SEARCH_STEPS = 250 * 1000 * 1000,
    EXPLANATION_STEPS = 40 * 1000 * 1000,
    SUGGESTION_STEPS = 80 * 1000 * 1000,
};

struct budget {
    size_t limit, used;
    // Some work was left undone for lack of steps. A "no" from the solver then proves nothing.
    bool cut_short;
};

// One request's budgets. Every problem that is solved for the request draws on them.
struct budgets {
    struct budget search;      // finds the preferred answer, or proves that there is none
    struct budget explanation; // shortens the reasons
};

static inline struct budgets budgets_full(void)
{
    return (struct budgets){.search.limit = SEARCH_STEPS, .explanation.limit = EXPLANATION_STEPS};
}

// Call this before more work. If the result is true, the caller must leave that work undone.
static inline bool budget_refuses(struct budget *budget)
{
    budget->cut_short = budget->used > budget->limit;
    return budget->cut_short;
}
