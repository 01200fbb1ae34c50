#include "resolve/lock_before_slots.h"

static const char *locked_version(const struct request *request, const char *id)
{
    FOR_EACH (locked, request->locked)
        if (text_equal(locked->name, id))
            return locked->version;
    return NULL;
}

// Whether the package has slots now, and the lock has none of them.
static bool has_new_slots(const struct problem *problem, const char *name)
{
    bool has_slots = false;
    package_list nodes = problem_nodes_of(problem, name);
    FOR_EACH (node, nodes) {
        if ((*node)->identity.slot && locked_version(problem->request, (*node)->id))
            return false;
        has_slots |= (*node)->identity.slot != NULL;
    }
    return has_slots;
}

// The id under which the lock has this node, or NULL.
static const char *id_in_lock(const struct problem *problem, const struct package_state *node)
{
    if (node->fixed || node->external)
        return NULL;
    if (locked_version(problem->request, node->id))
        return node->id;
    struct identity without_slot = node->identity;
    without_slot.slot = NULL;
    const char *id = identity_id(problem->arena, &without_slot);
    const char *version = locked_version(problem->request, id);
    bool takes_its_place =
        version && !problem_package(problem, id) && has_new_slots(problem, node->recipe->name) &&
        range_contains(identity_series(problem->arena, &node->identity), version);
    return takes_its_place ? id : NULL;
}

// An edge to a package that had no slots stays with the node that the lock has.
static void inherit_edges(const struct problem *problem, const struct package_state *from,
                          struct inherited_lock *inherited)
{
    for (size_t i = 0; i < from->recipe->depends.count; i++) {
        const struct need *need = from->needs[i];
        const char *name = from->recipe->depends.items[i].spec.name;
        if (!need || !need->choice || !has_new_slots(problem, name))
            continue;
        FOR_EACH (option, need->choice->options)
            if (id_in_lock(problem, option->to))
                PUSH(problem->arena, inherited->slots, {from->id, name, option->to->identity.slot});
    }
}

static void inherit_entry(const struct problem *problem, const struct package_state *slot,
                          const char *old_id, struct inherited_lock *inherited)
{
    const struct request *request = problem->request;
    PUSH(problem->arena, inherited->versions, {slot->id, locked_version(request, old_id)});
    FOR_EACH (locked, request->locked_slots)
        if (text_equal(locked->from, old_id))
            PUSH(problem->arena, inherited->slots, {slot->id, locked->package, locked->slot});
}

struct inherited_lock lock_before_slots(const struct problem *problem)
{
    struct inherited_lock inherited = {0};
    bool has_slots = false;
    FOR_EACH (root, problem->request->roots)
        has_slots |= root->spec.slot != NULL;
    if (!has_slots)
        return inherited;
    FOR_EACH (node, problem->packages) {
        const char *old_id = id_in_lock(problem, *node);
        if (!old_id)
            continue;
        if (!text_equal(old_id, (*node)->id))
            inherit_entry(problem, *node, old_id, &inherited);
        inherit_edges(problem, *node, &inherited);
    }
    return inherited;
}
