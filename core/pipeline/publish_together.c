#include "pipeline/publish_together.h"

#include "repository/beside.h"

static void fail(struct joint_member *member, const struct error *error)
{
    member->failed = true;
    error_set(&member->error, error->kind, "%s", error->text);
}

static const char *base_of(const struct joint_member *member)
{
    return member->publishing->project->variant.builds_on;
}

// Returns false if a member was refused, so that the rest must be gated again.
static bool gate_the_rest(joint_members members)
{
    struct arena *arena = members.items->publishing->project->arena;
    const struct joint_member *first = members.items;
    struct publish_stage *base = base_of(first) || first->failed ? NULL : first->publishing;
    gated_changes changes = {0};
    FOR_EACH (member, members) {
        struct publish_stage *publishing = member->publishing;
        if (!member->failed && base_of(member))
            member->failed = !publish_stage_check_base(publishing, base, &member->error);
        if (!member->failed && publishing->changed)
            PUSH(arena, changes, &publishing->change);
    }
    AUTO_ERROR struct error error = {0};
    if (gate_pass_together(arena, changes, &error))
        return true;
    FOR_EACH (member, members)
        if (!member->failed && member->publishing->change.refused)
            fail(member, &error);
    return false;
}

static void gate_and_switch(joint_members members)
{
    while (!gate_the_rest(members))
        continue;
    AUTO_ERROR struct error of_base = {0};
    FOR_EACH (member, members) {
        if (member->failed)
            continue;
        if (of_base.text) {
            fail(member, &of_base);
            continue;
        }
        member->failed = !publish_stage_finish(member->publishing, &member->error);
        if (member->failed && !base_of(member))
            error_set(&of_base, ERROR_FAILED,
                      "publishing the base %s failed, so this stack stays as it was; run the "
                      "command again",
                      member->publishing->repository.variant);
    }
}

void publish_together(joint_members members, const struct run_options *run)
{
    struct joint_member *first = members.items;
    struct arena *arena = first->publishing->project->arena;
    struct repository_lock *locks = NEW_ARRAY(arena, struct repository_lock, members.count);
    struct repository_lock hold;
    // Whoever changes a stack has its base's lock too. So the base's publisher and the stack's
    // never both pass the gate on what the other is about to replace.
    AUTO_ERROR struct error error = {0};
    bool base_is_still =
        repository_hold_base(&first->publishing->repository, base_of(first), &hold, &error);
    FOR_EACH (member, members) {
        struct repository_lock *lock = &locks[member - first];
        lock->fd = -1;
        if (!base_is_still || !repository_lock(&member->publishing->repository, lock, &error)) {
            fail(member, &error);
            base_is_still &= base_of(member) != NULL;
            continue;
        }
        member->failed =
            !publish_stage_propose(member->publishing, member->plans, run, &member->error);
    }
    gate_and_switch(members);
    for (size_t i = members.count; i-- > 0;)
        repository_unlock(&locks[i], !members.items[i].failed);
    repository_unlock(&hold, false);
    FOR_EACH (member, members)
        publish_stage_close(member->publishing, !member->failed);
}
