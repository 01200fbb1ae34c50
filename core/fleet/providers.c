#include "fleet/providers.h"

#include "external/external.h"
#include "fetch/extract.h"
#include "package/imports.h"
#include "rpm/rpm_header.h"
#include "util/path.h"
#include "util/tree.h"

#include <string.h>

struct provider {
    const char *rpm, *package; // the RPM's name or the recipe's; the other is NULL
    const char *version;
    struct map defined;
};

static bool is_about(const struct record_need *need, const struct provider *provider)
{
    if (!need->range.count || !provider->package)
        return need->range.count && text_equal(need->name, provider->rpm);
    // A bare name means the slot, if any, that the provider's version belongs to.
    AUTO_ARENA struct arena *arena = arena_new();
    AUTO_ERROR struct error ignored = {0};
    struct spec id;
    if (!id_parse(arena, need->package, &id, &ignored))
        return text_equal(need->package, provider->package);
    struct identity identity = spec_identity(&id);
    return identity_is_named(&identity, provider->package) &&
           range_contains(identity_series(arena, &identity), provider->version);
}

static bool is_required(const struct record *record, const struct provider *provider)
{
    FOR_EACH (package, record->packages)
        FOR_EACH (need, package->details->needs)
            if (is_about(need, provider))
                return true;
    return false;
}

static void compare(const struct provider_search *search, const struct provider *provider,
                    range_tests *tests)
{
    FOR_EACH (package, search->record->packages) {
        if (!package->current)
            continue;
        FOR_EACH (need, package->details->needs) {
            if (!is_about(need, provider))
                continue;
            struct range_test test = {
                package->name,       need->name,
                provider->version,   range_contains(need->range, provider->version),
                need->symbols.count, {0}};
            FOR_EACH (symbol, need->symbols)
                if (!map_get(&provider->defined, *symbol))
                    PUSH(search->arena, test.missing, *symbol);
            PUSH(search->arena, *tests, test);
        }
    }
}

static bool test_prefix(const struct provider_search *search, const char *given, range_tests *tests,
                        struct error *error)
{
    struct arena *arena = search->arena;
    size_t length = strcspn(given, "=");
    struct external copy = {.name = text_slice(arena, given, length), .prefix = given + length + 1};
    if (!external_probe(arena, search->catalog, search->target, &copy, error))
        return error_set(error, error->kind, "%s",
                         text_replace(arena, error->text, "--external", "--provider"));
    if (!copy.version)
        return error_set(error, ERROR_INPUT,
                         "--provider %s: nothing there tells its version; give its RPM instead",
                         given);
    struct provider provider = {.package = copy.name, .version = copy.version};
    FOR_EACH (file, copy.files)
        imports_gather_defined(arena, *file, &provider.defined);
    compare(search, &provider, tests);
    return true;
}

// Tests against one RPM. Its subpackages of the same version are unpacked too, since the libraries
// may be spread over them.
static bool test_rpm(const struct provider_search *search, strings paths, inventory packages,
                     const struct listed_package *package, range_tests *tests, struct error *error)
{
    struct arena *arena = search->arena;
    struct provider provider = {.rpm = package->name, .version = evr_version(arena, package->evr)};
    if (!is_required(search->record, &provider))
        return true;
    const char *unpacked_in = folder_create_tmp(arena, search->home, error);
    bool unpacked = unpacked_in;
    FOR_EACH (other, packages)
        if (unpacked && text_equal(other->evr, package->evr) &&
            text_starts(other->name, package->name) && !strstr(other->name, "-debug"))
            unpacked = extract_installed(paths.items[other - packages.items], unpacked_in, error);
    if (unpacked) {
        imports_gather_defined(arena, unpacked_in, &provider.defined);
        compare(search, &provider, tests);
    }
    if (unpacked_in)
        tree_discard(unpacked_in);
    return unpacked;
}

static bool test_rpms(const struct provider_search *search, const char *given, range_tests *tests,
                      struct error *error)
{
    struct arena *arena = search->arena;
    strings paths = {0};
    tree_entries entries = {0};
    if (!path_is_folder(given))
        PUSH(arena, paths, given);
    else if (!tree_list(arena, given, &entries, error))
        return false;
    FOR_EACH (entry, entries)
        if (text_ends(entry->path, ".rpm") && !text_ends(entry->path, "src.rpm"))
            PUSH(arena, paths, path_join(arena, given, entry->path));
    inventory packages = {0};
    if (paths.count && !rpm_headers_read(arena, paths, &packages, error))
        return error_set(error, ERROR_INPUT, "--provider %s: %s", given, error->text);
    FOR_EACH (package, packages)
        if (!test_rpm(search, paths, packages, package, tests, error))
            return false;
    return true;
}

bool provider_test(const struct provider_search *search, const char *given, range_tests *tests,
                   struct error *error)
{
    size_t before = tests->count;
    bool named = strchr(given, '=') && !path_exists(given);
    return (named ? test_prefix : test_rpms)(search, given, tests, error) &&
           (tests->count > before ||
            error_set(error, ERROR_INPUT,
                      "--provider %s: no published package requires this; give an RPM, a folder "
                      "of RPMs, or NAME=PREFIX, of a package that `hpcbuild why` shows in a range",
                      given));
}
