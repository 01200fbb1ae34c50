#include "package/edition.h"

static const char *missing_feature(strings wanted, const struct published *provider)
{
    FOR_EACH (feature, wanted)
        if (!strings_have(provider->features, *feature))
            return *feature;
    return NULL;
}

static bool is_satisfied(const struct manifest *manifest, const struct requirement *requirement)
{
    const struct published *provider =
        manifest_current(manifest, requirement->edge->node->rpm_name);
    return provider && provider->epoch == requirement->edge->node->epoch &&
           range_contains(requirement->range, provider->version) &&
           !missing_feature(requirement->features, provider);
}

// Whether these are settings that the run's packages need, and that the repository lacks.
static bool supplies_lack(const struct manifest *manifest, const struct bundle *bundle,
                          strings needed)
{
    const struct published *present = manifest_current(manifest, bundle->name);
    FOR_EACH (capability, bundle->provides)
        if (strings_have(needed, *capability) &&
            !(present && strings_have(present->features, *capability)))
            return true;
    return false;
}

static bundle_list select_bundles(struct arena *arena, strings only,
                                  const struct manifest *manifest, bundle_list bundles)
{
    strings names = {0}, capabilities = {0};
    for (size_t i = bundles.count; i-- > 0;) {
        const struct bundle *bundle = bundles.items[i];
        if (!only.count || (bundle->job && strings_have(only, bundle->job->node->id)))
            PUSH(arena, names, bundle->name);
        if (!strings_have(names, bundle->name))
            continue;
        strings_add_all(arena, &capabilities, bundle->requires);
        FOR_EACH (requirement, bundle->requirements)
            if (!is_satisfied(manifest, requirement))
                PUSH(arena, names, requirement->edge->node->rpm_name);
    }
    bundle_list selected = {0};
    FOR_EACH (bundle, bundles)
        if (strings_have(names, (*bundle)->name) || supplies_lack(manifest, *bundle, capabilities))
            PUSH(arena, selected, *bundle);
    return selected;
}

struct numbering {
    const struct bundle *bundle;
    int highest;
    bool ours; // no other package has had that number
};

static void count_release(struct numbering *it, const char *version, int number, const char *key)
{
    if (!text_equal(version, it->bundle->version) || number < it->highest)
        return;
    it->ours = text_equal(key, it->bundle->key) && (it->ours || number > it->highest);
    it->highest = number;
}

static int choose_number(const struct edition_request *request, const struct bundle *bundle)
{
    struct numbering it = {.bundle = bundle};
    struct locked_release locked = lock_release(request->lock, bundle->name);
    count_release(&it, locked.version, locked.number, locked.key);
    const struct manifest *manifests[] = {request->present, request->previous};
    for (size_t i = 0; i < COUNT_OF(manifests); i++)
        FOR_EACH (package, manifests[i]->packages)
            if (text_equal(package->name, bundle->name))
                count_release(&it, package->version, package->number, package->key);
    int number = it.highest + !it.ours;
    return number > bundle->release_min ? number : bundle->release_min;
}

static bool is_same_release(const struct published *package, const struct bundle *bundle)
{
    return text_equal(package->name, bundle->name) &&
           text_equal(package->version, bundle->version) && package->number == bundle->number;
}

static struct published entry_for(struct arena *arena, const struct manifest *present,
                                  const struct bundle *bundle)
{
    FOR_EACH (package, present->packages)
        if (is_same_release(package, bundle))
            return *package;
    struct published package = {.name = bundle->name,
                                .version = bundle->version,
                                .key = bundle->key,
                                .number = bundle->number,
                                .epoch = bundle->epoch,
                                .features = bundle->job ? bundle->features : bundle->provides};
    // Within the initializer, gcc 10 takes the {0} for a missing field.
    package.settings = bundle->job ? bundle->requires : (strings){0};
    FOR_EACH (member, bundle->members)
        PUSH(arena, package.needs, {.name = (*member)->rpm_name, .package = (*member)->id});
    FOR_EACH (requirement, bundle->requirements) {
        const struct node *provider = requirement->edge->node;
        PUSH(arena, package.needs,
             {provider->rpm_name,
              provider->id,
              provider->epoch,
              provider->external != NULL,
              requirement->range,
              requirement->features,
              {0}});
    }
    return package;
}

static bool check_drops(struct arena *arena, const struct edition_request *request,
                        bundle_list bundles, struct error *error)
{
    strings names = {0};
    FOR_EACH (package, request->present->packages)
        strings_add_once(arena, &names, package->name);
    FOR_EACH (package, request->previous->packages)
        strings_add_once(arena, &names, package->name);
    FOR_EACH (name, request->drop)
        if (!strings_have(names, *name) && !request->shares_drop)
            return error_set(error, ERROR_INPUT, "--drop %s: the repository has no such package%s",
                             *name, text_did_you_mean(arena, *name, names));
    FOR_EACH (bundle, bundles)
        if (strings_have(request->drop, (*bundle)->name))
            return error_set(error, ERROR_INPUT,
                             "--drop %s: this run publishes it; to keep only its newest release, "
                             "use --keep 1",
                             (*bundle)->name);
    return true;
}

static bool is_republished(const struct published *package, bundle_list bundles)
{
    FOR_EACH (bundle, bundles)
        if (is_same_release(package, *bundle))
            return true;
    return false;
}

static void prune(struct manifest *manifest, int keep)
{
    size_t kept = 0;
    for (size_t i = 0; i < manifest->packages.count; i++) {
        int later = 0;
        for (size_t j = i + 1; j < manifest->packages.count; j++)
            later += text_equal(manifest->packages.items[i].name, manifest->packages.items[j].name);
        if (later < keep)
            manifest->packages.items[kept++] = manifest->packages.items[i];
    }
    manifest->packages.count = kept;
}

static const char *unmet(struct arena *arena, const struct published_need *need,
                         const struct published *provider)
{
    if (need->external)
        return NULL;
    if (!provider)
        return text_format(arena, "needs %s, which would be gone", need->name);
    if (!need->range.count)
        return NULL;
    if (need->epoch != provider->epoch)
        return text_format(arena, "needs %s with epoch %d", need->name, need->epoch);
    if (!range_contains(need->range, provider->version))
        return text_format(arena, "needs %s %s, not %s", need->name, range_text(arena, need->range),
                           provider->version);
    const char *feature = missing_feature(need->features, provider);
    return feature ? text_format(arena, "needs %s with %s", need->name, feature) : NULL;
}

static void add_dependents(struct arena *arena, const struct manifest *manifest, strings *names)
{
    for (size_t i = 0; i < names->count; i++)
        FOR_EACH (package, manifest->packages)
            FOR_EACH (need, package->needs)
                if (text_equal(need->name, names->items[i]) &&
                    manifest_is_current(manifest, package))
                    strings_add_once(arena, names, package->name);
}

static bool has_settings(const struct manifest *manifest, const char *capability)
{
    FOR_EACH (package, manifest->packages)
        if (strings_have(package->features, capability) && manifest_is_current(manifest, package))
            return true;
    return false;
}

// Otherwise `dnf upgrade --best` would fail on every node that has the older package.
static bool check_ranges(struct arena *arena, const struct manifest *manifest, strings coming,
                         struct error *error)
{
    struct buffer faults = {.arena = arena};
    strings names = {0};
    FOR_EACH (package, manifest->packages) {
        if (!manifest_is_current(manifest, package) || strings_have(coming, package->name))
            continue;
        FOR_EACH (need, package->needs) {
            const char *fault = unmet(arena, need, manifest_current(manifest, need->name));
            if (!fault)
                continue;
            buffer_add(&faults, "  %s %s %s\n", package->name, package->version, fault);
            strings_add_once(arena, &names, package->name);
        }
        FOR_EACH (capability, package->settings) {
            if (has_settings(manifest, *capability))
                continue;
            buffer_add(&faults, "  %s %s needs the settings %s, which would be gone\n",
                       package->name, package->version, *capability);
            strings_add_once(arena, &names, package->name);
        }
    }
    add_dependents(arena, manifest, &names);
    return !names.count ||
           error_set(error, ERROR_FAILED,
                     "this would break packages that are in the repository\n%sBuild those in the "
                     "same run (`hpcbuild matrix run` takes several flavours), start a new "
                     "repository, or take them out with --drop %s",
                     buffer_text(&faults), strings_join(arena, names, ","));
}

bool edition_prepare(struct arena *arena, const struct edition_request *request,
                     bundle_list bundles, struct edition *edition, struct error *error)
{
    *edition = (struct edition){
        .bundles = select_bundles(arena, request->only, request->present, bundles)};
    if (!check_drops(arena, request, edition->bundles, error))
        return false;
    FOR_EACH (bundle, edition->bundles)
        (*bundle)->number = choose_number(request, *bundle);
    FOR_EACH (package, request->present->packages)
        if (!strings_have(request->drop, package->name) &&
            !is_republished(package, edition->bundles))
            PUSH(arena, edition->manifest.packages, *package);
    FOR_EACH (bundle, edition->bundles)
        PUSH(arena, edition->manifest.packages, entry_for(arena, request->present, *bundle));
    if (request->keep)
        prune(&edition->manifest, request->keep);
    struct manifest on_nodes = {0};
    FOR_EACH (package, request->previous->packages)
        if (!strings_have(request->drop, package->name))
            PUSH(arena, on_nodes.packages, *package);
    FOR_EACH (package, edition->manifest.packages)
        PUSH(arena, on_nodes.packages, *package);
    return check_ranges(arena, &on_nodes, request->coming, error);
}

struct published *edition_entry(const struct edition *edition, size_t bundle)
{
    const struct manifest *manifest = &edition->manifest;
    return &manifest->packages.items[manifest->packages.count - edition->bundles.count + bundle];
}
