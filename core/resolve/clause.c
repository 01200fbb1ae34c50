#include "resolve/clause.h"

struct variable *variable_new(struct arena *arena, size_t size)
{
    struct variable *variable = NEW(arena, struct variable);
    variable->size = size;
    variable->width = set_width(size);
    variable->domain = NEW_ARRAY(arena, value_word, variable->width);
    for (size_t value = 0; value < size; value++)
        set_add(variable->domain, value);
    return variable;
}

struct literal literal_is(struct arena *arena, struct variable *variable, size_t value)
{
    value_word *values = NEW_ARRAY(arena, value_word, variable->width);
    set_add(values, value);
    return (struct literal){variable, values};
}

struct literal literal_flag(struct variable *variable, bool on)
{
    static const value_word sets[] = {1, 2};
    return (struct literal){variable, &sets[on]};
}

struct literal literal_not(struct arena *arena, struct literal literal)
{
    size_t width = literal.variable->width, spare = width * WORD_BITS - literal.variable->size;
    value_word *values = NEW_ARRAY(arena, value_word, width);
    for (size_t i = 0; i < width; i++)
        values[i] = ~literal.values[i];
    values[width - 1] &= ~(value_word)0 >> spare;
    return (struct literal){literal.variable, values};
}

struct literal literal_either(struct arena *arena, struct literal left, struct literal right)
{
    value_word *values = NEW_ARRAY(arena, value_word, left.variable->width);
    for (size_t i = 0; i < left.variable->width; i++)
        values[i] = left.values[i] | right.values[i];
    return (struct literal){left.variable, values};
}

struct literal literal_both(struct arena *arena, struct literal left, struct literal right)
{
    value_word *values = NEW_ARRAY(arena, value_word, left.variable->width);
    for (size_t i = 0; i < left.variable->width; i++)
        values[i] = left.values[i] & right.values[i];
    return (struct literal){left.variable, values};
}

bool literal_is_empty(struct literal literal)
{
    return !sets_meet(literal.values, literal.values, literal.variable->width);
}

void clause_merge(struct arena *arena, literal_list *literals)
{
    size_t kept = 0;
    FOR_EACH (literal, *literals) {
        size_t slot = literal->variable->slot;
        if (slot < kept && literals->items[slot].variable == literal->variable) {
            if (!set_within(literal->values, literals->items[slot].values,
                            literal->variable->width))
                literals->items[slot] = literal_either(arena, literals->items[slot], *literal);
        } else if (!literal_is_empty(*literal)) {
            literal->variable->slot = kept;
            literals->items[kept++] = *literal;
        }
    }
    literals->count = kept;
}

struct clause *clause_new(struct arena *arena, literal_list *literals)
{
    clause_merge(arena, literals);
    struct clause *clause =
        arena_alloc(arena, sizeof(struct clause) + literals->count * sizeof(struct literal));
    FOR_EACH (literal, *literals)
        clause->literals[clause->count++] = *literal;
    return clause;
}

const struct clause *clause_add(struct arena *arena, literal_list *literals)
{
    const struct clause *clause = clause_new(arena, literals);
    FOR_EACH (literal, *literals)
        PUSH(arena, literal->variable->clauses, clause);
    return clause;
}

bool clause_holds(const struct clause *clause)
{
    for (size_t i = 0; i < clause->count; i++)
        if (literal_holds(clause->literals[i]))
            return true;
    return false;
}

bool variable_could_be(struct variable *variable, size_t value)
{
    size_t was = variable->value;
    bool good = true;
    variable->value = value;
    FOR_EACH (clause, variable->clauses)
        good = good && clause_holds(*clause);
    variable->value = was;
    return good;
}
