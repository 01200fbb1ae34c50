#include "resolve/loops.h"

typedef VECTOR(struct effect *) effect_list;

enum direction { EARLIER, LATER };

// An effect, among those that it can lead to and come from.
struct vertex {
    struct effect *effect;
    VECTOR(struct vertex *) next[2];
    size_t left[2]; // neighbours that are not yet trimmed
    bool trimmed;
};

struct guard {
    struct arena *arena;
    effect_list looped; // those on a circle, or between two
    bool *baseless;     // by number: it happens, and has no cause but others of its kind
};

static void add_effect(struct arena *arena, effect_list *effects, struct effect *effect)
{
    effect->number = effects->count;
    PUSH(arena, *effects, effect);
}

static effect_list number_effects(const struct problem *problem, struct arena *arena)
{
    effect_list effects = {0};
    FOR_EACH (package, problem->packages) {
        add_effect(arena, &effects, &(*package)->present);
        FOR_EACH (feature, (*package)->features) {
            add_effect(arena, &effects, &feature->turned[false]);
            add_effect(arena, &effects, &feature->turned[true]);
        }
    }
    return effects;
}

// A link rests on its package being there, and on each feature that it tests. NULL past the last.
static const struct effect *premise(const struct link *link, size_t index)
{
    if (index > link->rule->when.features.count)
        return NULL;
    if (!index)
        return &link->from->present;
    const struct setting *tested = &link->rule->when.features.items[index - 1];
    return &package_feature(link->from, tested->name)->turned[tested->on];
}

static void connect_causes(struct arena *arena, struct vertex *vertices, struct vertex *vertex)
{
    FOR_EACH (link, vertex->effect->causes) {
        for (size_t i = 0; premise(*link, i); i++) {
            struct vertex *earlier = &vertices[premise(*link, i)->number];
            PUSH(arena, vertex->next[EARLIER], earlier);
            PUSH(arena, earlier->next[LATER], vertex);
            vertex->left[EARLIER]++;
            earlier->left[LATER]++;
        }
    }
}

// Takes away, again and again, each vertex that has no neighbour left on that side.
static void trim(struct arena *arena, struct vertex *vertices, size_t count, enum direction side)
{
    VECTOR(struct vertex *) ends = {0};
    for (size_t i = 0; i < count; i++)
        if (!vertices[i].left[side])
            PUSH(arena, ends, &vertices[i]);
    for (size_t i = 0; i < ends.count; i++) {
        ends.items[i]->trimmed = true;
        FOR_EACH (other, ends.items[i]->next[!side])
            if (!--(*other)->left[side])
                PUSH(arena, ends, *other);
    }
}

static bool happens(const struct effect *effect)
{
    FOR_EACH (literal, effect->unless)
        if (literal_holds(*literal))
            return false;
    return true;
}

static bool has_sound_cause(const struct guard *guard, const struct effect *effect)
{
    FOR_EACH (link, effect->causes) {
        bool sound = literal_holds((*link)->active);
        for (size_t i = 0; sound && premise(*link, i); i++)
            sound = !guard->baseless[premise(*link, i)->number];
        if (sound)
            return true;
    }
    return false;
}

static void find_baseless(struct guard *guard)
{
    FOR_EACH (effect, guard->looped)
        guard->baseless[(*effect)->number] = happens(*effect);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (effect, guard->looped) {
            if (guard->baseless[(*effect)->number] && has_sound_cause(guard, *effect)) {
                guard->baseless[(*effect)->number] = false;
                changed = true;
            }
        }
    }
}

// One of the baseless effects must stop, or gain a cause that it now lacks.
static const struct clause *veto(void *context)
{
    struct guard *guard = context;
    literal_list ways_out = {0};
    find_baseless(guard);
    FOR_EACH (effect, guard->looped) {
        if (!guard->baseless[(*effect)->number])
            continue;
        FOR_EACH (literal, (*effect)->unless)
            PUSH(guard->arena, ways_out, *literal);
        FOR_EACH (link, (*effect)->causes)
            if (!literal_holds((*link)->active))
                PUSH(guard->arena, ways_out, (*link)->active);
    }
    return ways_out.count ? clause_add(guard->arena, &ways_out) : NULL;
}

void loops_guard(struct problem *problem)
{
    AUTO_ARENA struct arena *scratch = arena_new();
    effect_list effects = number_effects(problem, scratch);
    struct vertex *vertices = NEW_ARRAY(scratch, struct vertex, effects.count);
    for (size_t i = 0; i < effects.count; i++) {
        vertices[i].effect = effects.items[i];
        if (effects.items[i]->unless.count)
            connect_causes(scratch, vertices, &vertices[i]);
    }
    trim(scratch, vertices, effects.count, EARLIER);
    trim(scratch, vertices, effects.count, LATER);

    struct guard *guard = NEW(problem->arena, struct guard);
    guard->arena = problem->arena;
    guard->baseless = NEW_ARRAY(problem->arena, bool, effects.count);
    for (size_t i = 0; i < effects.count; i++)
        if (!vertices[i].trimmed)
            PUSH(problem->arena, guard->looped, effects.items[i]);
    problem->solver.veto = veto;
    problem->solver.context = guard;
}
