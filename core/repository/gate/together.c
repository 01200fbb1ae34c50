#include "repository/gate/together.h"

#include "repository/beside.h"
#include "repository/gate/gate.h"

static void add_entries(struct arena *arena, struct record *joined, const struct record *record,
                        size_t from, size_t below)
{
    for (size_t i = from; i < below; i++)
        PUSH(arena, joined->packages, record->packages.items[i]);
}

static void add_before(struct arena *arena, struct record *joined, const struct record *before)
{
    add_entries(arena, joined, before, 0, before->packages.count);
    FOR_EACH (publication, before->publications)
        PUSH(arena, joined->publications, *publication);
    FOR_EACH (folder, before->folders)
        PUSH(arena, joined->folders, *folder);
}

// One request about the packages of both repositories. `changing` gives the rest of its fields.
static struct gate_request join(struct arena *arena, const struct gate_request *base,
                                const struct gate_request *above,
                                const struct gate_request *changing)
{
    struct record *before = NEW(arena, struct record), *after = NEW(arena, struct record);
    size_t base_had = base->before->packages.count, above_had = above->before->packages.count;
    add_before(arena, before, base->before);
    add_before(arena, before, above->before);
    add_entries(arena, after, base->after, 0, base_had);
    add_entries(arena, after, above->after, 0, above_had);
    add_entries(arena, after, base->after, base_had, base->after->packages.count);
    add_entries(arena, after, above->after, above_had, above->after->packages.count);

    struct gate_request joined = *changing;
    joined.before = before;
    joined.after = after;
    joined.published = (strings){0};
    strings_add_all(arena, &joined.published, base->published);
    strings_add_all(arena, &joined.published, above->published);
    joined.base = above->after->base;
    joined.standing_stack = changing == base ? above->after->variant : NULL;
    FOR_EACH (entry, base->after->packages)
        if (entry->current)
            PUSH(arena, joined.base_packages, entry->name);
    joined.neighbours = (__typeof__(joined.neighbours)){0};
    FOR_EACH (neighbour, changing->neighbours)
        if (changing == above && !text_equal(neighbour->variant, joined.base))
            PUSH(arena, joined.neighbours, *neighbour);
    if (changing == base)
        joined.classes.count = 0; // the base's own gate has tried them
    return joined;
}

static bool read_standing(const struct gated_change *change, const char *variant,
                          struct repository *standing, struct error *error)
{
    if (!repository_read_beside(change->repository, variant, standing, error))
        return false;
    entry_list for_gate = record_entries_for_gate(standing->arena, standing->record);
    FOR_EACH (entry, for_gate)
        if (!repository_load_details(standing, *entry, error))
            return false;
    return true;
}

static struct gate_request as_it_stands(const struct repository *repository)
{
    return (struct gate_request){.before = repository->record, .after = repository->record};
}

// The rules find a package by its name, so this fault must be ruled out before they run.
static bool check_names_differ(const struct gate_request *base, const struct gate_request *above,
                               const char *shown, struct error *error)
{
    FOR_EACH (entry, above->after->packages)
        if (entry->current && record_current(base->after, entry->name))
            return error_set(
                error, ERROR_FAILED,
                "%s stays as it was, since nodes would not work with this publication\n"
                "  One name, one thing: %s and its base %s would both have %s\n"
                "Way out: give one another `name`; or, to move it to the base, take it out of the "
                "`stack` of %s, and publish both with `hpcbuild matrix run`",
                shown, above->after->variant, above->after->base, entry->name,
                above->after->variant);
    return true;
}

// Finds the change to `variant`'s repository in the same --out folder as `change`; or NULL.
static struct gated_change *change_beside(gated_changes changes, const struct gated_change *change,
                                          const char *variant)
{
    const char *folder = repository_beside(change->repository, variant).folder;
    FOR_EACH (other, changes)
        if (folder && text_equal((*other)->repository->folder, folder))
            return *other;
    return NULL;
}

static bool pass_standing_stack(struct arena *arena, const struct gated_change *change,
                                const char *variant, bool foreseen, struct error *error)
{
    const struct gate_request *request = &change->request;
    AUTO_REPOSITORY struct repository stack = {0};
    if (!read_standing(change, variant, &stack, error))
        return false;
    if (!text_equal(stack.record->base, change->repository->variant))
        return true; // only its earlier copy had this base
    if (request->after->base)
        return error_set(error, ERROR_FAILED,
                         "%s stays as it was, since it is the base of %s, and a base has no base "
                         "of its own\nWay out: publish %s on another base first, or delete %s",
                         request->shown, variant, variant, stack.shown);
    struct gate_request above = as_it_stands(&stack);
    struct gate_request joined = join(arena, request, &above, request);
    struct gate_report report = {0};
    return check_names_differ(request, &above, request->shown, error) &&
           (foreseen ? gate_foresee(arena, &joined, error)
                     : gate_pass(arena, &joined, &report, error));
}

static bool pass_standing_stacks(struct arena *arena, const struct gated_change *change,
                                 strings moving, bool foreseen, struct error *error)
{
    strings variants = {0};
    if (!repository_find_stacks_above(change->repository, &variants, error))
        return false;
    FOR_EACH (variant, variants)
        if (!strings_have(moving, *variant) &&
            !pass_standing_stack(arena, change, *variant, foreseen, error))
            return false;
    return true;
}

static bool refuse_missing_base(const struct gated_change *change, const struct repository *base,
                                struct error *error)
{
    const struct repository *repository = change->repository;
    if (!base->folder)
        return error_set(error, ERROR_FAILED,
                         "%s stays as it was, since %s builds on %s, whose repository must lie "
                         "beside it\nWay out: use the folders OUT/%s/%s and OUT/%s/%s",
                         change->request.shown, repository->variant, base->variant, base->variant,
                         repository->target, repository->variant, repository->target);
    return error_set(error, ERROR_FAILED,
                     "%s stays as it was, since %s builds on %s, and there is no repository in %s\n"
                     "Way out: publish or promote %s there first",
                     change->request.shown, repository->variant, base->variant, base->shown,
                     base->variant);
}

static bool pass_with_base(struct arena *arena, struct gated_change *change,
                           const struct gated_change *change_of_base, struct error *error)
{
    const struct gate_request *request = &change->request;
    AUTO_REPOSITORY struct repository standing = {0};
    if (!change_of_base) {
        if (!read_standing(change, request->after->base, &standing, error))
            return false;
        if (!standing.record->packages.count)
            return refuse_missing_base(change, &standing, error);
    }
    struct gate_request base = change_of_base ? change_of_base->request : as_it_stands(&standing);
    if (base.after->base)
        return error_set(error, ERROR_FAILED,
                         "%s stays as it was, since its base %s builds on %s, and a base has no "
                         "base of its own\nWay out: publish %s without a base first",
                         request->shown, request->after->base, base.after->base,
                         request->after->base);
    struct gate_request joined = join(arena, &base, request, request);
    return check_names_differ(&base, request, request->shown, error) &&
           gate_pass(arena, &joined, &change->report, error);
}

static bool pass_change(struct arena *arena, gated_changes changes, struct gated_change *change,
                        struct error *error)
{
    struct gate_request *request = &change->request;
    const char *base = request->after->base;
    strings moving = {0};
    request->alongside.count = 0;
    FOR_EACH (other, changes) {
        const char *variant = (*other)->repository->variant;
        if (*other == change || change_beside(changes, change, variant) != *other)
            continue;
        PUSH(arena, moving, variant);
        if (!text_equal(variant, base))
            PUSH(arena, request->alongside, (*other)->request.after);
    }
    change->report = (struct gate_report){0};
    bool passed = base ? pass_with_base(arena, change, change_beside(changes, change, base), error)
                       : gate_pass(arena, request, &change->report, error);
    change->refused = !passed || !pass_standing_stacks(arena, change, moving, false, error);
    return !change->refused;
}

bool gate_pass_together(struct arena *arena, gated_changes changes, struct error *error)
{
    // A base goes first, or its own faults would be blamed on a stack above it.
    FOR_EACH (change, changes)
        if (!(*change)->request.after->base && !pass_change(arena, changes, *change, error))
            return false;
    FOR_EACH (change, changes)
        if ((*change)->request.after->base && !pass_change(arena, changes, *change, error))
            return false;
    return true;
}

bool gate_foresee_together(struct arena *arena, struct gated_change *change, strings moving,
                           struct error *error)
{
    return gate_foresee(arena, &change->request, error) &&
           pass_standing_stacks(arena, change, moving, true, error);
}
