#include "resolve/exclusions.h"

// A probe follows consequences this far. That is enough to get from one release, through a feature
// of a shared dependency, to another package's release.
enum { DEEPEST_PROBE = 4, STEPS_TO_NARROW = 20 };

// Supposes that one variable has one value. The variables' real domains are left alone.
struct probe {
    struct arena *scratch; // lasts for this probe
    struct arena *arena;
    struct budget *budget;
    literal_list *unless;
    variable_list narrowed; // each variable whose `probed` is set
    variable_list queue;    // the variables whose clauses may have consequences
};

static bool still_possible(struct literal literal)
{
    const struct variable *variable = literal.variable;
    if (variable->probed)
        return sets_meet(literal.values, variable->probed, variable->width);
    return variable->size > 2 || literal_possible(literal);
}

static void narrow_probed(struct probe *probe, struct literal literal)
{
    struct variable *variable = literal.variable;
    bool first = !variable->probed;
    if (first) {
        variable->probed = NEW_ARRAY(probe->scratch, value_word, variable->width);
        PUSH(probe->scratch, probe->narrowed, variable);
    }
    for (size_t i = 0; i < variable->width; i++)
        variable->probed[i] = first ? literal.values[i] : variable->probed[i] & literal.values[i];
    // A package that may still be absent demands nothing of others, so its clauses are skipped.
    if (variable->size == 2 || !set_has(variable->probed, 0))
        PUSH(probe->scratch, probe->queue, variable);
    probe->budget->used += STEPS_TO_NARROW;
}

// If only one of the clause's literals is still possible, that literal is a consequence.
static void follow_clause(struct probe *probe, const struct clause *clause)
{
    const struct literal *only = NULL;
    for (size_t i = 0; i < clause->count; i++) {
        probe->budget->used++;
        if (!still_possible(clause->literals[i]))
            continue;
        if (only)
            return;
        only = &clause->literals[i];
    }
    if (!only)
        return;
    const struct variable *variable = only->variable;
    if (variable->probed && set_within(variable->probed, only->values, variable->width))
        return;
    for (size_t i = 0; i < clause->count; i++)
        if (&clause->literals[i] != only && !clause->literals[i].variable->probed)
            PUSH(probe->arena, *probe->unless, clause->literals[i]);
    narrow_probed(probe, *only);
}

static void follow_consequences(struct probe *probe)
{
    size_t next = 0;
    for (int depth = 0; depth < DEEPEST_PROBE; depth++)
        for (size_t end = probe->queue.count; next < end && !budget_refuses(probe->budget);
             next++) {
            const struct variable *variable = probe->queue.items[next];
            FOR_EACH (clause, variable->clauses)
                follow_clause(probe, *clause);
        }
}

// Records that the value `number` excludes each value which the probe took from this variable.
static void record_excluded(struct probe *probe, struct exclusions *found, size_t number,
                            struct variable *variable)
{
    size_t first = found->first[variable->place - 1];
    struct literal taken =
        literal_not(probe->scratch, (struct literal){variable, variable->probed});
    for (size_t word = 0; word < variable->width; word++)
        for (value_word rest = taken.values[word]; rest; rest &= rest - 1) {
            size_t other = first + word * WORD_BITS + set_first(&rest);
            set_add(found->excluded[number], other);
            set_add(found->excluded[other], number);
            probe->budget->used += 2;
        }
}

static void probe_value(struct arena *arena, struct exclusions *found, struct variable *variable,
                        size_t number, struct budget *budget)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct probe probe = {
        .scratch = scratch, .arena = arena, .budget = budget, .unless = &found->unless};
    size_t value = number - found->first[variable->place - 1];
    narrow_probed(&probe, literal_is(scratch, variable, value));
    follow_consequences(&probe);
    FOR_EACH (other, probe.narrowed) {
        if ((*other)->place && *other != variable)
            record_excluded(&probe, found, number, *other);
        (*other)->probed = NULL;
    }
}

struct exclusions exclusions_find(struct arena *arena, variable_list variables,
                                  struct budget *budget)
{
    struct exclusions found = {.first = NEW_ARRAY(arena, size_t, variables.count)};
    for (size_t i = 0; i < variables.count; i++) {
        variables.items[i]->place = i + 1;
        found.first[i] = found.count;
        found.count += variables.items[i]->size;
    }
    found.owner = NEW_ARRAY(arena, size_t, found.count);
    found.excluded = NEW_ARRAY(arena, value_word *, found.count);
    for (size_t number = 0; number < found.count; number++)
        found.excluded[number] = NEW_ARRAY(arena, value_word, set_width(found.count));
    budget->used += found.count * set_width(found.count);
    for (size_t i = 0; i < variables.count; i++) {
        for (size_t value = 0; value < variables.items[i]->size; value++) {
            found.owner[found.first[i] + value] = i;
            probe_value(arena, &found, variables.items[i], found.first[i] + value, budget);
        }
        clause_merge(arena, &found.unless);
    }
    FOR_EACH (variable, variables)
        (*variable)->place = 0;
    return found;
}
