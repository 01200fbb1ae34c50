#include "operations/diff_repositories.h"

#include "operations/repository_place.h"

// Loads the details of each current release that the other repository lacks.
static bool read_state(struct repository *repository, const struct record *other, entry_list *state,
                       struct error *error)
{
    const struct record *record = repository->record;
    *state = record_state_at(repository->arena, record, record->publications.count);
    FOR_EACH (entry, *state) {
        const struct record_entry *counterpart = record_current(other, (*entry)->name);
        bool shared = counterpart && entry_has_same_rpms(*entry, counterpart);
        if (!shared && !repository_load_details(repository, *entry, error))
            return false;
    }
    return true;
}

bool diff_repositories(struct runtime *runtime, const char *before, const char *after,
                       package_changes *changes, struct error *error)
{
    AUTO_REPOSITORY struct repository old = place_repository(runtime, before);
    AUTO_REPOSITORY struct repository new = place_repository(runtime, after);
    entry_list old_state, new_state;
    if (!place_read(&old, error) || !place_read(&new, error) ||
        !read_state(&old, new.record, &old_state, error) ||
        !read_state(&new, old.record, &new_state, error))
        return false;
    *changes = changes_between(runtime->arena, old_state, new_state);
    changes_add_contents(runtime->arena, *changes);
    return true;
}
