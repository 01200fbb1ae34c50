// Reads a variant's words. A variant is read after its parent, and overrides what the parent says.
#include "fetch/url.h"
#include "model/identity.h"
#include "model/version.h"
#include "recipes/read.h"
#include "util/path.h"

#include <string.h>

static void override_without(struct declaration *declaration, requested_specs *without,
                             const struct spec *root)
{
    struct identity identity = spec_identity(root);
    size_t kept = 0;
    FOR_EACH (requested, *without)
        if (!identity_is_named(&identity, requested->spec.name) ||
            text_equal(requested->origin.file, declaration->origin.file))
            without->items[kept++] = *requested;
    without->count = kept;
}

static bool read_specs(struct declaration *declaration, struct request *request,
                       requested_specs *into)
{
    FOR_EACH (text, declaration->subjects) {
        struct requested_spec requested = {.origin = declaration->origin};
        if (!declared_spec(declaration, *text, &requested.spec))
            return false;
        request_override(declaration->arena, request, &requested.spec, into == &request->roots,
                         declaration->origin);
        if (into == &request->roots)
            override_without(declaration, &request->without, &requested.spec);
        PUSH(declaration->arena, *into, requested);
    }
    return true;
}

// Removes from the inherited specs whatever contradicts a `with` or `without`.
static void override_feature(struct declaration *declaration, requested_specs *specs,
                             const char *name, bool on)
{
    size_t kept = 0;
    FOR_EACH (requested, *specs) {
        bool inherited = !text_equal(requested->origin.file, declaration->origin.file);
        const struct setting *feature = settings_find(requested->spec.features, name);
        if (inherited && feature && feature->on != on)
            spec_drop_feature(declaration->arena, &requested->spec, name);
        struct identity identity = spec_identity(&requested->spec);
        if (!inherited || on || !identity_is_named(&identity, name))
            specs->items[kept++] = *requested;
    }
    specs->count = kept;
}

static bool read_with_or_without(struct declaration *declaration, struct request *request, bool on)
{
    const char *all = strings_join(declaration->arena, declaration->subjects, ",");
    strings names =
        text_split(declaration->arena, text_replace(declaration->arena, all, " %", "%"), ", ");
    FOR_EACH (name, names) {
        if (!declared_id(declaration, name) ||
            !request_switch(declaration->arena, request, *name, on, declaration->origin,
                            declaration->error))
            return false;
        override_feature(declaration, &request->roots, *name, on);
        override_feature(declaration, &request->constraints, *name, on);
    }
    return true;
}

static bool read_external(struct declaration *declaration, struct request *request)
{
    const char *version = field_text(declaration, "version");
    struct external external = {
        .name = declaration->subject,
        .prefix = field_path(declaration, "prefix"),
        .from = field_path(declaration, "from"),
        .version = version ? version_parse(declaration->arena, version) : NULL,
        .rpm = field_text(declaration, "rpm"),
        .no_rpm = field_false(declaration, "rpm"),
        .epoch = field_number(declaration, "epoch", 0),
        .origin = declaration->origin,
    };
    if (!declared_id(declaration, &external.name))
        return false;
    if (version && !external.version)
        return REFUSE(declaration,
                      "'%s' is not a version; write it without a release, as in 4.8.3230", version);
    if (external.from && !external.prefix)
        return REFUSE(declaration, "from needs prefix too: where the nodes have this copy");
    *request_external(declaration->arena, request, external.name) = external;
    return true;
}

static bool read_build_against(struct declaration *declaration, struct request *request)
{
    FOR_EACH (text, declaration->subjects) {
        struct requested_spec requested = {.origin = declaration->origin};
        if (!declared_spec(declaration, *text, &requested.spec))
            return false;
        if (!*requested.spec.range_text || requested.spec.features.count)
            return REFUSE(declaration,
                          "build_against takes a package and a version, and no features");
        requested_specs kept = {0};
        FOR_EACH (earlier, request->build_against)
            if (!spec_same_id(&earlier->spec, &requested.spec))
                PUSH(declaration->arena, kept, *earlier);
        PUSH(declaration->arena, kept, requested);
        request->build_against = kept;
    }
    return true;
}

static bool read_node_class(struct declaration *declaration, struct request *request)
{
    struct node_class class = {
        .name = declaration->subject,
        .inventory = field_path(declaration, "inventory"),
        .repositories = field_texts(declaration, "repositories"),
        .install = field_texts(declaration, "install"),
        .origin = declaration->origin,
    };
    if (!text_is_word(class.name, "._+-"))
        return REFUSE(declaration,
                      "a class's name has only letters, digits and . _ + -, unlike '%s'",
                      class.name);
    if (!class.inventory)
        return REFUSE(declaration,
                      "node_class needs inventory = \"FILE\"; `hpcbuild inventory` tells how "
                      "to make one");
    FOR_EACH (place, class.repositories)
        if (!url_has_scheme(*place))
            *place = path_absolute(declaration->arena,
                                   path_join(declaration->arena, declaration->folder, *place));
    FOR_EACH (earlier, request->classes) {
        if (text_equal(earlier->name, class.name)) {
            *earlier = class;
            return true;
        }
    }
    PUSH(declaration->arena, request->classes, class);
    return true;
}

static bool read_cpu(struct declaration *declaration, struct request *request)
{
    request->cpu = declaration->subject;
    if (strcasestr(request->cpu, "native"))
        return REFUSE(
            declaration,
            "cpu \"%s\" means the CPU of whichever host builds, and older nodes would crash; name "
            "the oldest node's CPU, which `gcc -march=native -Q --help=target` shows there",
            request->cpu);
    return text_is_word(request->cpu, "._+-") ||
           REFUSE(declaration, "cpu takes one name that the compiler knows, such as \"x86-64-v2\"");
}

static bool read_builds_on(struct declaration *declaration, struct request *request)
{
    if (request->builds_on && text_equal(request->builds_on_origin.file, declaration->origin.file))
        return REFUSE(declaration, "a variant can build on only one other");
    request->builds_on = declaration->subject;
    request->builds_on_origin = declaration->origin;
    return true;
}

bool read_variant_word(struct declaration *declaration, void *context)
{
    struct request *request = context;
    if (text_equal(declaration->word, "stack"))
        return read_specs(declaration, request, &request->roots);
    if (text_equal(declaration->word, "constrain"))
        return read_specs(declaration, request, &request->constraints);
    if (text_equal(declaration->word, "with") || text_equal(declaration->word, "without"))
        return read_with_or_without(declaration, request, text_equal(declaration->word, "with"));
    if (text_equal(declaration->word, "external"))
        return read_external(declaration, request);
    if (text_equal(declaration->word, "compiler"))
        return read_compiler(declaration, request);
    if (text_equal(declaration->word, "package"))
        return read_package_setting(declaration, request);
    if (text_equal(declaration->word, "build_against"))
        return read_build_against(declaration, request);
    if (text_equal(declaration->word, "node_class"))
        return read_node_class(declaration, request);
    if (text_equal(declaration->word, "network"))
        return read_network_policy(declaration, &request->network);
    if (text_equal(declaration->word, "modules"))
        return read_modules(declaration, request);
    if (text_equal(declaration->word, "accept"))
        return read_acceptance(declaration, request);
    if (text_equal(declaration->word, "builds_on"))
        return read_builds_on(declaration, request);
    if (text_equal(declaration->word, "cpu"))
        return read_cpu(declaration, request);
    if (text_equal(declaration->word, "vendor"))
        request->vendor = declaration->subject;
    if (text_equal(declaration->word, "summary"))
        request->summary = declaration->subject;
    return true;
}
