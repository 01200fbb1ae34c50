#include "model/identity.h"

#include "model/layout.h"
#include "model/version.h"

#include <string.h>

const char *flavour_suffix(struct arena *arena, strings flavour)
{
    return text_format(arena, "%s%s", flavour.count ? "_" : "", strings_join(arena, flavour, "_"));
}

const char *identity_id(struct arena *arena, const struct identity *identity)
{
    struct spec spec = identity_spec(identity);
    const char *id = spec_id(arena, &spec);
    return identity->build_only ? text_format(arena, "%s" BUILD_ONLY_MARK, id) : id;
}

const char *identity_stem(struct arena *arena, const struct identity *identity)
{
    return text_format(arena, "%s%s%s%s", identity->package, identity->slot ? identity->slot : "",
                       identity->compiler ? "-" : "", identity->compiler ? identity->compiler : "");
}

// The suffix also follows a name or prefix that the variant chose, so that flavours can be
// installed side by side.
const char *identity_rpm_name(struct arena *arena, const struct identity *identity,
                              const char *chosen)
{
    const char *stem = identity_stem(arena, identity);
    const char *name = chosen ? chosen : text_format(arena, "%s-%s", stem, identity->variant);
    return text_format(arena, "%s%s", name, flavour_suffix(arena, identity->flavour));
}

const char *identity_prefix(struct arena *arena, const struct identity *identity,
                            const char *chosen)
{
    // /usr can take no suffix, so a flavour of a package in /usr gets the usual prefix.
    bool usual = !chosen || (identity->flavour.count && text_equal(chosen, SYSTEM_PREFIX));
    const char *stem = identity_stem(arena, identity);
    const char *prefix =
        usual ? text_format(arena, "/opt/hpcbuild/%s/%s", identity->variant, stem) : chosen;
    return text_format(arena, "%s%s", prefix, flavour_suffix(arena, identity->flavour));
}

const char *identity_module_name(struct arena *arena, const struct identity *identity)
{
    return text_format(arena, "%s/%s%s", identity_stem(arena, identity), identity->variant,
                       flavour_suffix(arena, identity->flavour));
}

const char *id_package(struct arena *arena, const char *id)
{
    return text_slice(arena, id, strcspn(id, ":% "));
}

struct identity spec_identity(const struct spec *spec)
{
    return (struct identity){.package = spec->name, .slot = spec->slot, .compiler = spec->compiler};
}

struct spec identity_spec(const struct identity *identity)
{
    struct spec spec = spec_any(identity->package);
    spec.slot = identity->slot;
    spec.compiler = identity->compiler;
    return spec;
}

version_range identity_series(struct arena *arena, const struct identity *identity)
{
    if (!identity->slot)
        return range_any();
    return range_between(arena, version_series_start(arena, identity->slot),
                         version_series_end(arena, identity->slot));
}

bool identity_matches(const struct identity *identity, const struct spec *spec)
{
    if (spec_is_bare(spec))
        return !spec->name || text_equal(spec->name, identity->package);
    struct spec own = identity_spec(identity);
    return spec_same_id(&own, spec);
}

bool identity_is_named(const struct identity *identity, const char *name)
{
    if (text_equal(name, identity->package))
        return true;
    if (!text_starts(name, identity->package))
        return false;
    AUTO_ARENA struct arena *arena = arena_new();
    struct spec own = identity_spec(identity);
    return text_equal(text_replace(arena, name, " ", ""), spec_id(arena, &own));
}

bool identity_is_among(const struct identity *identity, strings names)
{
    FOR_EACH (name, names)
        if (!identity->build_only && identity_is_named(identity, *name))
            return true;
    return false;
}

bool identity_is_bound_by(const struct identity *identity, const struct spec *constraint)
{
    if (!identity_matches(identity, constraint))
        return false;
    if (!identity->slot || !spec_is_bare(constraint))
        return true;
    AUTO_ARENA struct arena *arena = arena_new();
    return range_intersect(arena, identity_series(arena, identity), constraint->range).count;
}
