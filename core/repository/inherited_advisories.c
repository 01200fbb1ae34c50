#include "repository/inherited_advisories.h"

#include "model/advisory.h"

// The record has no history of an external, or of a base's package.
static bool may_have_been_shipped(const struct record *record, const struct node *provider,
                                  const struct advisory *advisory)
{
    FOR_EACH (entry, record->packages)
        if (text_equal(entry->name, provider->rpm_name) &&
            range_contains(advisory->when.range, entry->version))
            return true;
    const struct node *older = provider->built_against;
    return provider->external || provider->in_base ||
           (older && range_contains(advisory->when.range, older->version));
}

static void list_for(struct publication *publication, const char *package,
                     const struct advisory *advisory)
{
    struct arena *arena = publication->repository->arena;
    package_advisories all = publication->record.advisories;
    UNSHARE(arena, all);
    PUSH(arena, all,
         {advisory->name, package, severity_name(advisory->severity), advisory->about,
          advisory->see, .versions = range_any()});
    record_set_advisories(arena, &publication->record, package, all);
}

// A release is judged while it is current, and keeps that judgement afterwards. A release that was
// replaced before the advisory was declared counts as affected.
static void judge(struct publication *publication, const char *package, const char *name,
                  bool is_current, bool is_affected)
{
    struct arena *arena = publication->repository->arena;
    const struct record *before = publication->repository->record;
    for (size_t i = 0; i < publication->record.packages.count; i++) {
        struct record_entry *entry = &publication->record.packages.items[i];
        bool was_spared =
            i < before->packages.count && strings_have(before->packages.items[i].spared_from, name);
        bool is_spared = entry->current && is_current ? !is_affected : was_spared;
        if (!is_spared || !text_equal(entry->name, package))
            continue;
        UNSHARE(arena, entry->spared_from);
        strings_add_once(arena, &entry->spared_from, name);
    }
}

// A release that is only built against has no list of its own. An accepted advisory affects
// dependents as an open one does, so no variant is needed to make the list.
static advisory_list advisories_of_compiled(struct arena *arena, const struct node *dependent,
                                            const struct node *provider)
{
    static const struct request accepts_nothing = {0};
    const struct node *compiled = node_as_compiled_by(dependent, provider);
    return compiled->identity.build_only ? advisories_find(arena, compiled, &accepts_nothing)
                                         : compiled->advisories;
}

void inherited_advisories_note(struct publication *publication, const struct node *node,
                               const struct lock *lock, bool is_current)
{
    const struct record *record = &publication->record;
    struct arena *arena = publication->repository->arena;
    node_list closure = node_closure(arena, node);
    FOR_EACH (provider, closure) {
        bool is_static = lock_links_statically(lock, node, *provider);
        advisory_list of_compiled = advisories_of_compiled(arena, node, *provider);
        FOR_EACH (advisory, (*provider)->recipe->advisories) {
            if (!(advisory->rebuild || is_static) ||
                !spec_fits_target(&advisory->when, node->target) ||
                !may_have_been_shipped(record, *provider, advisory) ||
                record_advisory(record, node->rpm_name, advisory->name))
                continue;
            list_for(publication, node->rpm_name, advisory);
            judge(publication, node->rpm_name, advisory->name, is_current,
                  advisories_affect(of_compiled, advisory->name));
        }
    }
}
