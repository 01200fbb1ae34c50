#include "resolve/circular_causes.h"

typedef VECTOR(struct effect *) effect_list;

enum direction { EARLIER, LATER };

// An effect in the graph of causes. `next` holds the effects that can cause it, and those that it
// can cause.
struct vertex {
    struct effect *effect;
    VECTOR(struct vertex *) next[2];
    size_t left[2]; // how many neighbours on each side are not yet trimmed
    bool trimmed;
};

struct guard {
    struct arena *arena;
    struct solver *solver;
    // The effects that lie on a circle of causes, or on a path between two circles.
    effect_list looped;
    // By effect number: the effect happens in the candidate, but only other uncaused effects cause
    // it.
    bool *uncaused;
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

// The effects that a dependency needs in order to apply. Index 0 is the presence of the package
// that declares it, and the rest are the features that its `when` tests. NULL past the last.
static const struct effect *premise(const struct dependency *dependency, size_t index)
{
    const struct need *need = dependency->need;
    if (index > need->rule->when.features.count)
        return NULL;
    if (!index)
        return &need->from->present;
    const struct setting *tested = &need->rule->when.features.items[index - 1];
    return &package_feature(need->from, tested->name)->turned[tested->on];
}

static void connect_causes(struct arena *arena, struct vertex *vertices, struct vertex *vertex)
{
    FOR_EACH (dependency, vertex->effect->causes) {
        for (size_t i = 0; premise(*dependency, i); i++) {
            struct vertex *earlier = &vertices[premise(*dependency, i)->number];
            PUSH(arena, vertex->next[EARLIER], earlier);
            PUSH(arena, earlier->next[LATER], vertex);
            vertex->left[EARLIER]++;
            earlier->left[LATER]++;
        }
    }
}

// Repeatedly trims each vertex that has no neighbour left on one side. Such a vertex cannot be on a
// circle.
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
    FOR_EACH (dependency, effect->causes) {
        bool sound = literal_holds((*dependency)->active);
        for (size_t i = 0; sound && premise(*dependency, i); i++)
            sound = !guard->uncaused[premise(*dependency, i)->number];
        if (sound)
            return true;
    }
    return false;
}

static void find_uncaused(struct guard *guard)
{
    FOR_EACH (effect, guard->looped)
        guard->uncaused[(*effect)->number] = happens(*effect);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (effect, guard->looped) {
            guard->solver->budget->used += 4 + (*effect)->causes.count;
            if (guard->uncaused[(*effect)->number] && has_sound_cause(guard, *effect)) {
                guard->uncaused[(*effect)->number] = false;
                changed = true;
            }
        }
    }
}

// Returns NULL if the candidate has no uncaused effect. Otherwise adds a clause which demands that
// one of those effects stops, or gains a cause that it now lacks.
static const struct clause *veto(void *context)
{
    struct guard *guard = context;
    literal_list ways_out = {0};
    find_uncaused(guard);
    FOR_EACH (effect, guard->looped) {
        if (!guard->uncaused[(*effect)->number])
            continue;
        FOR_EACH (literal, (*effect)->unless)
            PUSH(guard->arena, ways_out, *literal);
        FOR_EACH (dependency, (*effect)->causes)
            if (!literal_holds((*dependency)->active))
                PUSH(guard->arena, ways_out, (*dependency)->active);
    }
    return ways_out.count ? clause_add(guard->arena, &ways_out) : NULL;
}

void circular_causes_forbid(struct problem *problem)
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
    guard->solver = &problem->solver;
    guard->uncaused = NEW_ARRAY(problem->arena, bool, effects.count);
    for (size_t i = 0; i < effects.count; i++)
        if (!vertices[i].trimmed)
            PUSH(problem->arena, guard->looped, effects.items[i]);
    problem->solver.veto = veto;
    problem->solver.context = guard;
}
