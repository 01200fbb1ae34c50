#include "resolve/pigeonholes.h"

#include "resolve/exclusions.h"

// The table of exclusions takes a bit for each pair of values: 8 MiB at this size.
enum { MOST_VALUES = 8192 };

struct hole {
    struct pigeon *tenant; // or NULL
    size_t visit;          // the last search for room that came here
};

struct pigeon {
    struct variable *variable;
    struct hole **holes; // by value
    // The value whose hole the pigeon has, if that hole's tenant is this pigeon.
    size_t seat;
};

struct pigeonholes {
    struct arena *arena;
    VECTOR(struct pigeon) pigeons;
    const struct clause *premise;
    size_t visit;
    VECTOR(struct pigeon *) crowd; // the pigeons that the last search for room met
};

// The variables that fit in the table, in their order. If not all fit, only those that took part in
// dead ends are considered.
static variable_list likely_pigeons(struct arena *arena, variable_list variables)
{
    size_t all_values = 0, values = 0;
    FOR_EACH (variable, variables)
        all_values += (*variable)->size;
    variable_list chosen = {0};
    FOR_EACH (each, variables) {
        struct variable *variable = *each;
        if (all_values > MOST_VALUES &&
            (!variable->dead_ends || values + variable->size > MOST_VALUES))
            continue;
        values += variable->size;
        PUSH(arena, chosen, variable);
    }
    return chosen;
}

// Holes are filled greedily, so they depend on the order of the values. No order suits every
// problem.
enum order { AS_GIVEN, BY_DEAD_ENDS, BY_RIVALS, ORDERS };

struct ranked_value {
    size_t number; // in the table of exclusions
    size_t rivals; // how many values it excludes
    size_t weight;
    struct hole **hole;
};
typedef VECTOR(struct ranked_value) ranking;

static int heaviest_first(const void *left, const void *right)
{
    const struct ranked_value *first = left, *second = right;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return first->number < second->number ? -1 : 1;
}

static ranking rank_values(struct arena *arena, const struct pigeonholes *holes,
                           const struct exclusions *table, enum order order)
{
    ranking values = {0};
    for (size_t number = 0; number < table->count; number++) {
        size_t owner = table->owner[number], rivals = 0;
        for (size_t i = 0; i < set_width(table->count); i++)
            rivals += (size_t)__builtin_popcountll(table->excluded[number][i]);
        struct hole **hole = &holes->pigeons.items[owner].holes[number - table->first[owner]];
        size_t weights[ORDERS] = {
            [BY_DEAD_ENDS] = holes->pigeons.items[owner].variable->dead_ends, [BY_RIVALS] = rivals};
        // Any number of packages can be absent, so the value 0 has a hole to itself.
        if (number == table->first[owner] || !rivals)
            *hole = NEW(holes->arena, struct hole);
        else
            PUSH(arena, values, {number, rivals, weights[order], hole});
    }
    SORT(values, heaviest_first);
    return values;
}

// Fills a new hole, greedily, starting from the value at `start`. The first pass takes one value
// from each variable. The second adds more of their values, such as the rest of a release's series.
static void fill_hole(struct hole *hole, const struct exclusions *table, ranking values,
                      size_t start, struct budget *budget)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    VECTOR(size_t) members = {0};
    PUSH(scratch, members, values.items[start].number);
    *values.items[start].hole = hole;
    for (int pass = 1; pass <= 2 && (pass == 1 || members.count > 1); pass++) {
        for (size_t i = start + 1; i < values.count; i++) {
            const struct ranked_value *value = &values.items[i];
            bool fits = !*value->hole;
            budget->used++;
            for (size_t m = 0; fits && m < members.count; m++, budget->used++)
                fits = set_has(table->excluded[members.items[m]], value->number) ||
                       (pass == 2 && table->owner[members.items[m]] == table->owner[value->number]);
            if (fits) {
                *value->hole = hole;
                PUSH(scratch, members, value->number);
            }
        }
    }
}

struct pigeonholes *pigeonholes_find(struct arena *arena, variable_list variables, unsigned attempt,
                                     struct budget *budget)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    struct pigeonholes *holes = NEW(arena, struct pigeonholes);
    holes->arena = arena;
    variable_list chosen = likely_pigeons(scratch, variables);
    FOR_EACH (variable, chosen)
        PUSH(arena, holes->pigeons,
             {*variable, NEW_ARRAY(arena, struct hole *, (*variable)->size), 0});
    struct exclusions table = exclusions_find(scratch, chosen, budget);
    ranking values = rank_values(scratch, holes, &table, attempt % ORDERS);
    for (size_t i = 0; i < values.count; i++)
        if (!*values.items[i].hole)
            fill_hole(NEW(arena, struct hole), &table, values, i, budget);

    literal_list premise = {0};
    PUSH(scratch, premise, literal_flag(variable_new(arena, 2), true));
    FOR_EACH (literal, table.unless)
        PUSH(scratch, premise, literal_flag(literal->variable, set_has(literal->values, 1)));
    holes->premise = clause_new(arena, &premise);
    return holes;
}

const struct clause *pigeonholes_premise(const struct pigeonholes *holes)
{
    return holes->premise;
}

// Gives the pigeon a hole, and moves other pigeons if that makes room: Kuhn's algorithm for a
// matching. The recursion is at most as deep as there are pigeons.
static bool find_room(struct pigeonholes *holes, struct pigeon *pigeon, struct budget *budget)
{
    const struct variable *variable = pigeon->variable;
    PUSH(holes->arena, holes->crowd, pigeon);
    budget->used += variable->size;
    for (size_t value = 0; value < variable->size; value++) {
        struct hole *hole = pigeon->holes[value];
        if (!set_has(variable->domain, value) || hole->visit == holes->visit)
            continue;
        hole->visit = holes->visit;
        if (!hole->tenant || find_room(holes, hole->tenant, budget)) {
            hole->tenant = pigeon;
            pigeon->seat = value;
            return true;
        }
    }
    return false;
}

// After a failed search for room, the crowd has more pigeons than the search visited holes. The
// clause demands that one of those pigeons goes elsewhere.
static const struct clause *crowd_must_spread(const struct pigeonholes *holes)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    literal_list ways_out = {0};
    PUSH(scratch, ways_out, literal_flag(holes->premise->literals[0].variable, false));
    FOR_EACH (pigeon, holes->crowd) {
        struct variable *variable = (*pigeon)->variable;
        value_word *elsewhere = NEW_ARRAY(holes->arena, value_word, variable->width);
        for (size_t value = 0; value < variable->size; value++)
            if ((*pigeon)->holes[value]->visit != holes->visit)
                set_add(elsewhere, value);
        PUSH(scratch, ways_out, {variable, elsewhere});
    }
    return clause_new(holes->arena, &ways_out);
}

const struct clause *pigeonholes_check(struct pigeonholes *holes, struct budget *budget)
{
    budget->used += 2 * holes->pigeons.count;
    FOR_EACH (pigeon, holes->pigeons) {
        struct hole *hole = pigeon->holes[pigeon->seat];
        if (hole->tenant == pigeon && !set_has(pigeon->variable->domain, pigeon->seat))
            hole->tenant = NULL;
    }
    FOR_EACH (pigeon, holes->pigeons) {
        if (pigeon->holes[pigeon->seat]->tenant == pigeon)
            continue;
        holes->visit++;
        holes->crowd.count = 0;
        if (!find_room(holes, pigeon, budget))
            return crowd_must_spread(holes);
    }
    return NULL;
}
