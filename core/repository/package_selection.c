#include "repository/package_selection.h"

static bool is_satisfied(const struct record *record, const struct requirement *requirement)
{
    const struct node *node = requirement->edge->node;
    const struct record_entry *provider = record_current(record, node->rpm_name);
    if (!provider || provider->epoch != node->epoch ||
        !range_contains(requirement->range, provider->version))
        return false;
    FOR_EACH (feature, requirement->features)
        if (!strings_have(provider->details->features, *feature))
            return false;
    return !provider->details->prefix || text_equal(provider->details->prefix, node->layout.prefix);
}

// Whether the package has network settings or modules that are needed, and that the repository
// lacks.
static bool has_missing_settings(const struct record *record, const struct source_package *package,
                                 strings needed)
{
    const struct record_entry *current = record_current(record, package->name);
    FOR_EACH (capability, package->provides)
        if (strings_have(needed, *capability) &&
            !(current && strings_have(current->details->features, *capability)))
            return true;
    return false;
}

static bool load_current(struct repository *repository, const char *name, struct error *error)
{
    struct record_entry *entry = record_current(repository->record, name);
    return !entry || repository_load_details(repository, entry, error);
}

bool package_selection_make(struct repository *repository, strings only,
                            source_package_list packages, source_package_list *selected,
                            struct error *error)
{
    struct arena *arena = repository->arena;
    *selected = packages;
    if (!only.count)
        return true;
    strings names = {0}, capabilities = {0};
    // Dependents come last in the list, so going backwards reaches every package that is needed.
    for (size_t i = packages.count; i-- > 0;) {
        const struct source_package *package = packages.items[i];
        if (package->build && identity_is_among(&package->build->node->identity, only))
            PUSH(arena, names, package->name);
        if ((package->kind == PACKAGE_NETWORK_CONFIG || package->kind == PACKAGE_MODULES) &&
            !load_current(repository, package->name, error))
            return false;
        if (!strings_have(names, package->name))
            continue;
        strings_add_all(arena, &capabilities, package->requires);
        FOR_EACH (requirement, package->requirements) {
            const char *provider = requirement->edge->node->rpm_name;
            if (!load_current(repository, provider, error))
                return false;
            if (!is_satisfied(repository->record, requirement))
                PUSH(arena, names, provider);
        }
    }
    *selected = (source_package_list){0};
    FOR_EACH (package, packages)
        if (strings_have(names, (*package)->name) ||
            has_missing_settings(repository->record, *package, capabilities))
            PUSH(arena, *selected, *package);
    return true;
}
