// A variant is read after the one that it extends, and its word wins.
#include "model/version.h"
#include "recipes/read.h"
#include "util/path.h"

#include <ctype.h>
#include <string.h>

static void drop_feature(struct arena *arena, struct spec *spec, const char *name)
{
    settings kept = {0};
    FOR_EACH (feature, spec->features)
        if (!text_equal(feature->name, name))
            PUSH(arena, kept, *feature);
    spec->features = kept;
}

// Takes from an inherited wish what `spec` says anew: its range, and the features that it names.
static void override(struct declaration *it, wish_list *wishes, const struct spec *spec)
{
    FOR_EACH (wish, *wishes) {
        if (!text_equal(wish->spec.name, spec->name) ||
            text_equal(wish->origin.file, it->origin.file))
            continue;
        if (*spec->range_text) {
            wish->spec.range = range_any();
            wish->spec.range_text = "";
        }
        FOR_EACH (feature, spec->features)
            drop_feature(it->arena, &wish->spec, feature->name);
    }
}

static void override_without(struct declaration *it, wish_list *without, const char *root)
{
    size_t kept = 0;
    FOR_EACH (wish, *without)
        if (!text_equal(wish->spec.name, root) || text_equal(wish->origin.file, it->origin.file))
            without->items[kept++] = *wish;
    without->count = kept;
}

static bool read_specs(struct declaration *it, struct request *request, wish_list *into)
{
    FOR_EACH (text, it->subjects) {
        struct wish wish = {.origin = it->origin};
        if (!declared_spec(it, *text, &wish.spec))
            return false;
        override(it, &request->roots, &wish.spec);
        override(it, &request->constraints, &wish.spec);
        if (into == &request->roots)
            override_without(it, &request->without, wish.spec.name);
        PUSH(it->arena, *into, wish);
    }
    return true;
}

// Takes from inherited wishes what contradicts a `with` or `without`.
static void override_switch(struct declaration *it, wish_list *wishes, const char *name, bool on)
{
    size_t kept = 0;
    FOR_EACH (wish, *wishes) {
        bool inherited = !text_equal(wish->origin.file, it->origin.file);
        const struct setting *feature = settings_find(wish->spec.features, name);
        if (inherited && feature && feature->on != on)
            drop_feature(it->arena, &wish->spec, name);
        if (!inherited || on || !text_equal(wish->spec.name, name))
            wishes->items[kept++] = *wish;
    }
    wishes->count = kept;
}

static bool read_switches(struct declaration *it, struct request *request, bool on)
{
    strings names = text_split(it->arena, strings_join(it->arena, it->subjects, ","), ", ");
    FOR_EACH (name, names) {
        if (!declared_name(it, *name) ||
            !request_switch(it->arena, request, *name, on, it->origin, it->error))
            return false;
        override_switch(it, &request->roots, *name, on);
        override_switch(it, &request->constraints, *name, on);
    }
    return true;
}

static bool read_external(struct declaration *it, struct request *request)
{
    const char *version = field_text(it, "version");
    struct external external = {
        .name = it->subject,
        .prefix = field_path(it, "prefix"),
        .from = field_path(it, "from"),
        .version = version ? version_parse(it->arena, version) : NULL,
        .rpm = field_text(it, "rpm"),
        .no_rpm = field_false(it, "rpm"),
        .epoch = field_number(it, "epoch", 0),
        .origin = it->origin,
    };
    if (!declared_name(it, external.name))
        return false;
    if (version && !external.version)
        return REFUSE(it, "'%s' is not a version; write it without a release, as in 4.8.3230",
                      version);
    if (external.from && !external.prefix)
        return REFUSE(it, "from needs prefix too: where the nodes have this copy");
    *request_external(it->arena, request, external.name) = external;
    return true;
}

static bool only_of(const char *text, const char *punctuation)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(punctuation, *at))
            return false;
    return *text;
}

static bool read_prefix(struct declaration *it, const char **prefix)
{
    *prefix = field_text(it, "prefix");
    if (!*prefix)
        return true;
    // It goes unquoted through configure, libtool and make.
    if (**prefix != '/' || !only_of(*prefix, "/._+-"))
        return REFUSE(it,
                      "prefix must be an absolute path of letters, digits and . _ + -, not '%s'",
                      *prefix);
    *prefix = path_absolute(it->arena, *prefix);
    static const char *const taken[] = {"/usr", "/bin",  "/sbin", "/lib", "/lib64", "/etc",
                                        "/dev", "/proc", "/sys",  "/tmp", "/build"};
    bool usable = !text_equal(*prefix, "/");
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        usable = usable && !path_below(*prefix, taken[i]);
    return usable || text_starts(*prefix, "/usr/local/") ||
           REFUSE(
               it,
               "the prefix %s belongs to the system; choose a folder of its own, such as /opt/NAME",
               *prefix);
}

static bool read_package(struct declaration *it, struct request *request)
{
    struct package_setting setting = {
        .package = it->subject,
        .name = field_text(it, "name"),
        .release_min = field_number(it, "release_min", 0),
        .origin = it->origin,
    };
    if (!declared_name(it, setting.package) || !read_prefix(it, &setting.prefix))
        return false;
    if (setting.name && (!isalnum((unsigned char)*setting.name) || !only_of(setting.name, "._+-")))
        return REFUSE(it, "an RPM's name has only letters, digits and . _ + -, unlike '%s'",
                      setting.name);
    FOR_EACH (earlier, request->packages) {
        if (text_equal(earlier->package, setting.package)) {
            *earlier = setting;
            return true;
        }
    }
    PUSH(it->arena, request->packages, setting);
    return true;
}

bool read_variant_word(struct declaration *it, void *context)
{
    struct request *request = context;
    if (text_equal(it->word, "stack"))
        return read_specs(it, request, &request->roots);
    if (text_equal(it->word, "constrain"))
        return read_specs(it, request, &request->constraints);
    if (text_equal(it->word, "with") || text_equal(it->word, "without"))
        return read_switches(it, request, text_equal(it->word, "with"));
    if (text_equal(it->word, "external"))
        return read_external(it, request);
    if (text_equal(it->word, "package"))
        return read_package(it, request);
    if (text_equal(it->word, "network"))
        return read_network_policy(it, &request->network);
    if (text_equal(it->word, "cpu")) {
        request->cpu = it->subject;
        return only_of(request->cpu, "._+-") ||
               REFUSE(it, "cpu takes one name that the compiler knows, such as \"x86-64-v2\"");
    }
    if (text_equal(it->word, "summary"))
        request->summary = it->subject;
    return true;
}
