// Closed: the current packages meet each other's requirements, and share no file unless they
// conflict. Requirements that are met from outside were left out when the pool was loaded.
#include "package/package.h"
#include "repository/gate/rules.h"
#include "repository/relation_queries.h"

#include <string.h>

// Before the builds, only a package's name, version, features and network settings are known.
static bool can_foresee(const struct gate *gate, const char *requirement)
{
    const char *name = relation_package(gate->arena, requirement);
    const char *after_name = strstr(requirement, name) + strlen(name);
    FOR_EACH (entry, gate->request->before->packages) {
        if (!entry->current)
            continue;
        if (text_equal(entry->name, name) &&
            (*after_name != '(' || text_starts(after_name, "(feature:")))
            return true;
        if (!entry->details->package && strings_have(entry->details->features, requirement))
            return true;
    }
    return false;
}

// A conditional requirement depends on what a node has, so the rule Moves on checks it instead.
static bool is_conditional(const char *requirement)
{
    return *requirement == '(' && (strstr(requirement, " if ") || strstr(requirement, " unless "));
}

static bool is_met(const struct gate *gate, const char *requirement)
{
    Pool *pool = gate->rpm_pool.pool;
    Id relation = relation_parse(pool, requirement), provider, next;
    FOR_PROVIDES (provider, next, relation)
        if (provider >= gate->repo->start && gate->rpms.items[provider - gate->repo->start].current)
            return true;
    return false;
}

// Whether a package of a changing stack takes the package of this name from its base.
static bool is_from_base(const struct gate *gate, const struct record_entry *entry,
                         const char *name)
{
    const struct gate_request *request = gate->request;
    if (!request->base || request->standing_stack || !gate_is_new(gate, entry))
        return false;
    FOR_EACH (need, entry->details->needs) {
        bool is_own = record_current(request->after, need->name) &&
                      !strings_have(request->base_packages, need->name);
        if (!need->external && !is_own && text_starts(name, need->name))
            return true;
    }
    return false;
}

static void refuse_unmet(struct gate *gate, const struct gate_rpm *rpm, const char *requirement)
{
    struct arena *arena = gate->arena;
    const char *name = relation_package(arena, requirement);
    const struct record_entry *provider = record_current(gate->request->after, name);
    const char *cause =
        provider ? text_format(arena, "%s %s does not provide", provider->name, provider->version)
                 : "neither a current package nor the build root provides";
    const char *in_recipe = text_format(
        arena,
        "if nodes get it from elsewhere, add requires_rpm \"%s\" to the recipe of %s; or else do "
        "not install the file that needs it",
        requirement, rpm->entry->name);
    const char *fault = text_format(arena, "Closed: %s %s needs %s, which %s", rpm->header.name,
                                    rpm->entry->version, requirement, cause);
    if (is_from_base(gate, rpm->entry, name))
        refusal_add(&gate->refusal,
                    text_format(arena, "publish or promote the base %s first, or both together",
                                gate->request->base),
                    "%s", fault);
    else if (gate_is_new(gate, rpm->entry) && !provider)
        refusal_add(&gate->refusal, in_recipe, "%s", fault);
    else
        refusal_add_mismatch(&gate->refusal, rpm->entry, in_recipe, "%s", fault);
}

void rule_closed_requirements(struct gate *gate, bool foreseen)
{
    gate->repo->disabled = 0;
    pool_createwhatprovides(gate->rpm_pool.pool);
    FOR_EACH (rpm, gate->rpms)
        FOR_EACH (requirement, rpm->header.requires)
            if (rpm->current && !is_conditional(*requirement) && !is_met(gate, *requirement) &&
                (!foreseen || can_foresee(gate, *requirement)))
                refuse_unmet(gate, rpm, *requirement);
    gate->repo->disabled = 1;
}

// Whether a stack package of the base brings the named package to the nodes.
static bool base_brings(const struct gate *gate, const struct record *record, const char *name)
{
    const char *whole = whole_capability(gate->arena, name);
    FOR_EACH (entry, record->packages)
        if (entry->current && strings_have(gate->request->base_packages, entry->name) &&
            strings_have(entry->details->features, whole))
            return true;
    return false;
}

// A package that leaves the base keeps its RPMs, so every requirement on it is still met. But the
// base's other packages stop serving it: a scheduler loses its plugin for that slot.
void rule_closed_base(struct gate *gate)
{
    const struct gate_request *request = gate->request;
    if (!request->standing_stack)
        return;
    FOR_EACH (entry, request->after->packages) {
        if (!entry->current || strings_have(request->base_packages, entry->name))
            continue;
        FOR_EACH (need, entry->details->needs)
            if (base_brings(gate, request->before, need->name) &&
                !base_brings(gate, request->after, need->name))
                refusal_add_mismatch(&gate->refusal, entry, "keep that package in the base",
                                     "Closed: %s %s needs %s, which would leave the base %s",
                                     entry->name, entry->version, need->name, request->base);
    }
}

static void refuse_shared_file(struct gate *gate, const struct file_conflict *conflict)
{
    const struct gate_request *request = gate->request;
    // The RPMs are in the record's order, so `one` is the older.
    const struct record_entry *older = gate_rpm_of(gate, conflict->one)->entry,
                              *newer = gate_rpm_of(gate, conflict->other)->entry;
    const char *fault = text_format(gate->arena, "Closed: %s and %s both have %s",
                                    conflict->one->name, conflict->other->name, conflict->path);
    const char *in_recipe = "install the file in only one of them, or give one another `prefix`";
    if (strings_have(request->base_packages, older->name) !=
        strings_have(request->base_packages, newer->name))
        refusal_add(&gate->refusal, in_recipe, "%s", fault);
    else if (strings_have(request->published, older->name) ||
             strings_have(request->left_out, older->name))
        refusal_add_mismatch(&gate->refusal, older, in_recipe, "%s", fault);
    else
        refusal_add(&gate->refusal, gate_advise_obsoletes(gate, newer, older), "%s", fault);
}

void rule_closed_files(struct gate *gate)
{
    file_conflict_list conflicts =
        file_conflicts_find(gate->arena, gate_current_headers(gate), (package_refs){0});
    FOR_EACH (conflict, conflicts)
        if (!packages_declare_conflict(conflict->one, conflict->other))
            refuse_shared_file(gate, conflict);
}
